//! The team's own estimate, and the columns that give the answer away. Those make intervals that look
//! superb and are false, since nobody knows their values for new work.

use super::Plan;
use super::identities::{self, Figure, Identity, Suspect};
use crate::history::{Column, Effort, Kind, Role};
use crate::stats::random::spaced;
use crate::stats::summary::{quantile, sorted};

const SAMPLE: usize = 60;
/// Teams are seldom out by more than this on the whole; days for hours are out by 8.
const MAX_BIAS: f64 = 3.0;

impl Plan<'_> {
    /// A column's numbers, on a sample of rows. None can be had from one whose spelling is in doubt.
    fn numbers(&self, position: usize, rows: &[usize]) -> Vec<Option<f64>> {
        let reading = self.source.reading(position, &self.columns[position]).ok();
        rows.iter().map(|&row| reading?.read(self.source.table.rows[row].cell(position)).ok()?.number()).collect()
    }

    pub(super) fn find_estimate(&mut self, efforts: &[Effort]) {
        let is_evident = |position: &usize| {
            self.is_free(*position)
                && self.columns[*position].kind == Kind::Number
                && self.name(*position).is_estimate()
        };
        let evident =
            (0..self.columns.len()).filter(is_evident).min_by_key(|&position| !self.name(position).is_first());
        let named = self.with_role(Role::Estimate);
        let Some(position) = named.or(evident) else { return };
        let target = self.with_role(Role::Target).unwrap_or(position);
        if self.name(position).unit().is_none() {
            let Column { unit, written_in, .. } = self.columns[target];
            self.columns[position].unit = written_in.or(unit).or(self.columns[position].unit);
        }

        let filled: Vec<_> =
            (0..efforts.len()).filter(|&row| !self.source.table.rows[row].cell(position).is_empty()).collect();
        let rows: Vec<_> = spaced(filled.len(), 1_000).map(|index| filled[index]).collect();
        let estimates = self.numbers(position, &rows).into_iter().zip(&rows);
        let scale = Column::effort_per_unit(&self.columns, position);
        let ratios = sorted(estimates.filter_map(|(estimate, &row)| {
            Some(scale * estimate.filter(|estimate| *estimate > 0.0)? / efforts[row].get())
        }));
        let (name, ratio) = (self.columns[position].name.clone(), quantile(&ratios, 0.5));
        if !ratios.is_empty() && !(1.0 / MAX_BIAS..=MAX_BIAS).contains(&ratio) {
            let (factor, way) = if ratio > 1.0 { (ratio, "larger") } else { (1.0 / ratio, "smaller") };
            let advice = if named.is_some() {
                String::new()
            } else {
                format!(" It is used as a plain feature; `estimate={name}` makes it the team's estimate.")
            };
            let (own, target) = (&self.columns[position], &self.columns[target]);
            let doubt = match own.unit.filter(|_| own.in_units_of(target) != 1.0) {
                Some(unit) => format!("By its name it is in another unit, and is read as {unit}."),
                None => "Is it an estimate in another unit?".into(),
            };
            let target = &target.name;
            self.warnings
                .push(format!("Column `{name}` is typically {factor:.0} times {way} than `{target}`. {doubt}{advice}"));
        } else if named.is_none() && ratios.len() >= 8 && ratios.iter().all(|ratio| *ratio == 1.0) {
            self.give_away(position, "it equals the effort in every row");
        } else {
            self.assign(position, Role::Estimate);
        }
    }

    pub(super) fn find_giveaways(&mut self, efforts: &[Effort]) {
        let free = self.free();
        let mut by_name = Vec::new();
        for &position in &free {
            if let Some(why) = self.name(position).hindsight(self.columns[position].kind == Kind::Number) {
                self.give_away(position, why);
                by_name.push(position);
            }
        }
        if efforts.is_empty() {
            return;
        }
        let is_term = |position: &usize| {
            self.columns[*position].kind == Kind::Number
                && (self.columns[*position].role.predicts() || by_name.contains(position))
        };
        let terms: Vec<_> = (0..self.columns.len()).filter(is_term).collect();
        let rows: Vec<_> = spaced(efforts.len(), SAMPLE).collect();
        let suspect = |&position: &usize| {
            let (name, is_left_out) = (self.name(position), by_name.contains(&position));
            let figures = self.numbers(position, &rows).into_iter().map(|number| number.map(Figure::new)).collect();
            Suspect {
                figures,
                is_given: !is_left_out && (name.is_size() || name.is_plan() || !free.contains(&position)),
                is_left_out,
            }
        };
        let effort = rows.iter().map(|&row| Some(Figure::new(efforts[row].get()))).collect();
        for (identity, &position) in
            identities::find(&effort, &terms.iter().map(suspect).collect::<Vec<_>>()).into_iter().zip(&terms)
        {
            let name = |other: usize| &self.columns[terms[other]].name;
            let why = match identity {
                None => continue,
                Some(Identity::Multiple) => "it is the effort times a constant".into(),
                Some(Identity::Function) => {
                    "it is worked out from the effort alone, as a logarithm or a root is".into()
                }
                Some(Identity::With(other)) => format!("it is worked out from the effort and `{}`", name(other)),
                Some(Identity::Part) => "it is one of the parts that add up to the effort".into(),
                Some(Identity::Copy(other)) => {
                    format!("it often equals `{}`, which gives the effort away", name(other))
                }
            };
            self.give_away(position, &why);
        }
    }

    fn give_away(&mut self, position: usize, why: &str) {
        let name = &self.columns[position].name;
        self.leave_out(
            position,
            format!("{why}. If it is known before work starts, `feature={name}` brings it back"),
            true,
        );
    }
}
