//! A timesheet seldom says when a task ended. One that was being worked on near its last day may not have.

use crate::history::TimeLog;
use crate::stats::summary::{quantile, sorted};

/// From a Friday to a Monday.
const WEEKEND: f64 = 3.0;
/// A task has ended once it has rested for longer than this share of the pauses after which work went on.
const PAUSES: f64 = 0.95;

#[derive(Clone, Copy)]
pub struct Inactivity {
    /// Without an entry, after which a task counts as finished.
    pub days: i32,
    end: i32,
}

impl Inactivity {
    /// `as_of` is the day that the file describes, if that was said.
    pub fn of<'a>(logs: impl Iterator<Item = &'a TimeLog> + Clone, as_of: Option<i32>) -> Option<Self> {
        let pauses = logs.clone().flat_map(|log| log.days().zip(log.days().skip(1)).map(|(from, to)| to - from));
        let pauses = sorted(pauses.filter(|pause| *pause > 0).map(f64::from));
        let usual = if pauses.is_empty() { WEEKEND } else { quantile(&pauses, PAUSES).max(WEEKEND) };
        Some(Self {
            days: usual.ceil() as i32,
            end: logs.filter_map(TimeLog::last_day).max()?.max(as_of.unwrap_or(i32::MIN)),
        })
    }

    pub fn has_ended(self, log: &TimeLog) -> bool {
        log.last_day().is_none_or(|last| self.end - last >= self.days)
    }
}
