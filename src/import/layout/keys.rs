//! Keys, names and row numbers, which say nothing of new projects.

use super::Plan;
use super::kinds::distinct;
use crate::history::{Effort, Kind, Role};
use crate::stats::summary::correlation;
use crate::values::{Decimal, numbers};

/// With fewer cells, that none repeats may be chance.
const ENOUGH_CELLS: usize = 8;

impl Plan<'_> {
    pub(super) fn find_names(&mut self, efforts: &[Effort]) {
        let naming: Vec<_> =
            self.free().into_iter().filter(|&position| self.names_projects(position, efforts)).collect();
        let keys = naming.iter().copied().filter(|&position| self.holds_keys(position) && self.all_differ(position));
        if let Some(id) = keys.min_by_key(|&position| !self.name(position).is_key())
            && self.with_role(Role::Id).is_none()
        {
            self.assign(id, Role::Id);
        }
        for position in naming {
            if self.is_free(position) && self.samples[position].len() > 2 {
                let column = &self.columns[position].name;
                let advice = if self.with_role(Role::Id).is_none() && self.all_differ(position) {
                    format!("`id={column}` lets later uploads update projects by it, and ")
                } else {
                    String::new()
                };
                self.leave_out(position, format!("it names or numbers the projects, and says nothing of new ones. {advice}`feature={column}` brings it back"), self.source.summed.is_none());
                // Numbers may start again in the next file.
                self.columns[position].names_projects = self.columns[position].kind != Kind::Number;
            }
        }
    }

    fn names_projects(&self, position: usize, efforts: &[Effort]) -> bool {
        let (name, cells) = (self.name(position), &self.samples[position]);
        let (different, is_naming) = (distinct(cells), name.is_code() || name.is_title());
        let is_whole = |cell: &&str| numbers::parse(cell, Decimal::Point).is_none_or(|number| number.fract() == 0.0);
        match self.columns[position].kind {
            Kind::Number => {
                let numbers = cells.iter().map(|cell| numbers::parse(cell, Decimal::Point));
                is_naming
                    && (!name.may_be_a_count() || numbers.is_sorted())
                    && cells.iter().all(is_whole)
                    && 10 * different >= 9 * cells.len()
                    || self.counts_rows(position, efforts)
            }
            _ if is_naming => 10 * different >= 8 * cells.len(),
            Kind::Category => different == cells.len() && different >= ENOUGH_CELLS,
            _ => false,
        }
    }

    /// A new project with an old one's id would replace it, so a name in words is no id unless that is asked for.
    fn holds_keys(&self, position: usize) -> bool {
        let is_key = |cell: &&str| {
            !cell.contains(' ') && cell.contains(['-', '#']) && cell.ends_with(|mark: char| mark.is_ascii_digit())
        };
        let name = self.name(position);
        name.is_key() || name.is_work_code() || name.is_title() && self.samples[position].iter().all(is_key)
    }

    pub(super) fn all_differ(&self, position: usize) -> bool {
        let cells: Vec<_> = self.source.table.filled(position).collect();
        distinct(&cells) == cells.len()
    }

    /// 1, 2, 3 and so on, under any name, unless effort climbs with it as it would with a size.
    fn counts_rows(&self, position: usize, efforts: &[Effort]) -> bool {
        let numbers = self.source.table.rows.iter().map(|row| numbers::parse(row.cell(position), Decimal::Point));
        let Some(numbers) = numbers.collect::<Option<Vec<_>>>().filter(|numbers| numbers.len() >= ENOUGH_CELLS) else {
            return false;
        };
        let counts_up = numbers.is_sorted()
            && 10 * numbers.windows(2).filter(|pair| pair[1] - pair[0] == 1.0).count() >= 9 * (numbers.len() - 1);
        counts_up
            && !self.name(position).is_size()
            && !self.name(position).is_plan()
            && correlation(&numbers, &efforts.iter().map(|effort| effort.get().ln()).collect::<Vec<_>>()) < 0.6
    }
}
