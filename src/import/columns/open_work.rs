//! With no status every row is taken as finished, so signs of open work are pointed out.

use super::Plan;
use crate::history::Role;
use crate::import::values::numbers;
use crate::import::{excerpt, status, trackers};

impl Plan<'_> {
    pub(super) fn question_what_is_finished(&mut self) {
        if !trackers::has_status(self.source) {
            let doubts: Vec<_> = (0..self.columns.len()).filter_map(|position| self.doubt(position)).collect();
            self.warnings.extend(doubts);
        }
    }

    fn doubt(&self, position: usize) -> Option<String> {
        let (table, name) = (&self.source.table, &self.columns[position].name);
        let (rows, sign, mend) = if self.columns[position].role == Role::Date {
            (table.rows.len() - table.filled(position).count(), format!("no `{name}`"), format!("`status={name}`"))
        } else if self.name(position).is_effort_left() {
            let unfinished = table.filled(position).filter(|cell| numbers::parse_either(cell) > Some(0.0));
            (unfinished.count(), format!("`{name}` above zero"), "a column `Status` that says so".into())
        } else {
            let word = excerpt(status::telling_word(&self.samples[position], self.source.words())?);
            return Some(format!(
                "Column `{name}` holds words such as `{word}`. If it says which rows are finished, add `status={name}`."
            ));
        };
        (rows > 0).then(|| {
            format!("Projects with {sign}, which are taken as finished: {rows}. If they are still open, add {mend}.")
        })
    }
}
