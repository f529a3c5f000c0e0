//! The columns that give the answer away. Those make intervals that look
//! superb and are false, since nobody knows their values for new work.

use super::Plan;
use super::identities::{self, Figure, Identity, Suspect};
use crate::history::{Effort, Kind};
use crate::stats::random::spaced;

const SAMPLE: usize = 60;

impl Plan<'_> {
    /// A column's numbers, on a sample of rows. None can be had from one whose spelling is in doubt.
    pub(super) fn numbers(&self, position: usize, rows: &[usize]) -> Vec<Option<f64>> {
        let reading = self.source.reading(position, &self.columns[position]).ok();
        rows.iter().map(|&row| reading?.read(self.source.table.rows[row].cell(position)).ok()?.number()).collect()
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

    pub(super) fn give_away(&mut self, position: usize, why: &str) {
        let name = &self.columns[position].name;
        self.leave_out(
            position,
            format!("{why}. If it is known before work starts, `feature={name}` brings it back"),
            true,
        );
    }
}
