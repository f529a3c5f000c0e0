//! What is known of a timesheet that has been added up, beside its new table.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::history::{History, Role, TimeLog, fold};
use crate::import::findings::{Findings, Named, Reason};
use crate::import::options::Timesheet;

#[derive(Clone)]
pub struct Summed {
    pub timesheet: Timesheet,
    pub id: usize,
    pub amount: usize,
    /// The column of the tasks' names.
    pub title: Option<usize>,
    /// The column of finish dates, if only its blanks show which tasks are open.
    pub status: Option<usize>,
    /// Columns that say nothing of a task, each with the reason.
    pub unused: Vec<(usize, &'static str)>,
    pub note: String,
    /// Otherwise efforts are as the file writes them.
    pub in_seconds: bool,
    /// By folded id.
    pub(super) logs: FxHashMap<String, TimeLog>,
    pub(super) left_out: Vec<(Named, Reason)>,
}

impl Summed {
    /// Gives each item that was read from the table its entries, and reports the entries that belong to none.
    pub fn complete(mut self, history: &mut History, findings: &mut Findings) {
        let Some(target) = Role::Target.among(&history.columns) else { return };
        let unit = history.columns[target].unit.filter(|_| self.in_seconds).map_or(1.0, |unit| unit.seconds());
        for item in &mut history.items {
            item.log = item.id.as_deref().and_then(|id| self.logs.remove(&*fold(id))).map(|mut log| {
                log.entries.iter_mut().for_each(|entry| entry.effort /= unit);
                Arc::new(log)
            });
        }
        for (row, reason) in self.left_out {
            findings.skip(Named { effort: row.effort / unit, ..row }, reason);
        }
        findings.skipped.sort_by_key(|skipped| skipped.row);
    }
}
