//! With no status every row is taken as finished, so a column that may be one under another name is asked about.

use super::Plan;
use crate::error::{Code, Error};
use crate::history::{Role, excerpt};
use crate::import::{rows, status};

impl Plan<'_> {
    pub(super) fn question_what_is_finished(&mut self) -> Result<(), Error> {
        if rows::has_status(self.source) {
            return Ok(());
        }
        let is_unasked = |position: &usize| self.decided[*position].is_none_or(|by| by == "evidence");
        let table = &self.source.table;
        let rows =
            |position: usize| self.samples[position].len() * table.rows.len() / table.filled(position).count().max(1);
        for position in (0..self.columns.len()).filter(is_unasked) {
            if let Some(word) = status::telling_word(&self.samples[position], rows(position), self.source.words()) {
                let (name, word) = (&self.columns[position].name, excerpt(word));
                return Err(Code::Ambiguous
                    .because(format!("column `{name}` holds words such as `{word}`"))
                    .in_column(name)
                    .remedy("status", name, "if it says which rows are finished")
                    .remedy("feature", name, "if all of them are"));
            }
        }
        if let Some(date) = self.with_role(Role::Date) {
            let name = &self.columns[date].name;
            let undated = table.rows.len() - table.filled(date).count();
            self.warnings.extend((undated > 0).then(|| {
                format!("Projects with no `{name}`, which are taken as finished: {undated}. If they are still open, add `status={name}`.")
            }));
        }
        Ok(())
    }
}
