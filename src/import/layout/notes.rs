//! One note for all the columns that are left out for one reason, so that a clean reading is a few lines.

use indexmap::IndexMap;

use super::Plan;
use crate::history::list;

impl Plan<'_> {
    pub(super) fn note_what_is_left_out(&mut self) {
        let mut by_reason = IndexMap::<_, Vec<_>>::new();
        for column in self.noted.iter().map(|&position| &self.columns[position]) {
            let Some(reason) = column.reason.as_ref().filter(|_| column.grouping().is_none()) else { continue };
            by_reason
                .entry(reason.replace(&format!("={}`", column.name), "=NAME`"))
                .or_default()
                .push((&*column.name, reason));
        }
        self.warnings.extend(by_reason.iter().map(|(shared, columns)| match columns[..] {
            [(name, reason)] => format!("Column `{name}` is left out: {reason}."),
            _ => format!("Columns {} are left out. For each, {shared}.", list(columns.iter().map(|(name, _)| *name))),
        }));
    }
}
