//! Notes on what was settled without asking. Columns that are left out for one reason share one, so that there are few.

use indexmap::IndexMap;

use super::Plan;
use crate::history::{Column, list};
use crate::import::Options;

impl Plan<'_> {
    pub(super) fn note_a_fine_unit(&mut self, target: usize, options: &Options) {
        let Column { name, written_in, .. } = &self.columns[target];
        self.warnings.extend(written_in.filter(|_| options.unit.is_none()).map(|unit| {
            format!("By its figures, `{name}` is in {unit}, so those are turned into hours. With `unit=hours`, they are taken as they stand.")
        }));
    }

    pub(super) fn note_what_is_left_out(&mut self) {
        let mut by_reason = IndexMap::<_, Vec<_>>::new();
        for column in self.noted.iter().map(|&position| &self.columns[position]) {
            let Some(reason) =
                column.reason.as_ref().filter(|_| column.grouping().is_none() && column.records.is_none())
            else {
                continue;
            };
            by_reason
                .entry(reason.replace(&format!("={}`", column.name), "=NAME`"))
                .or_default()
                .push((&*column.name, reason));
        }
        let recorded =
            Vec::from_iter(self.columns.iter().filter(|column| column.records.is_some()).map(|column| &*column.name));
        self.warnings.extend((!recorded.is_empty()).then(|| {
            format!(
                "What is known only after the work is forecast, and not used as a feature: {}. If it is known before work starts, `feature=NAME` brings it back.",
                list(recorded)
            )
        }));
        self.warnings.extend(by_reason.iter().map(|(shared, columns)| match columns[..] {
            [(name, reason)] => format!("Column `{name}` is left out: {reason}."),
            _ => format!("Columns {} are left out. For each, {shared}.", list(columns.iter().map(|(name, _)| *name))),
        }));
    }
}
