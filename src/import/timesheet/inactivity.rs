//! A timesheet seldom says when a task ended. One that was being worked on near its last day may not have.

use std::fmt::{self, Display};

use crate::history::{TimeLog, calendar_day};
use crate::stats::summary::{quantile, sorted};

/// From a Friday to a Monday.
const WEEKEND: f64 = 3.0;
/// A task has ended once it has rested for longer than this share of the pauses after which work went on.
const PAUSES: f64 = 0.95;
/// One or two entries that lie this far past all the others have a mistyped date.
const STRAY_DAYS: i32 = 180;
const MAX_STRAYS: usize = 2;

#[derive(Clone, Copy)]
pub struct Inactivity {
    /// Without an entry, after which a task counts as finished.
    days: i32,
    end: i32,
    /// The latest day, if it is not believed.
    stray: Option<i32>,
}

impl Inactivity {
    /// `as_of` is the day that the file describes, if that was said.
    pub fn of<'a>(logs: impl Iterator<Item = &'a TimeLog> + Clone, as_of: Option<i32>) -> Option<Self> {
        let pauses = logs.clone().flat_map(|log| log.days().zip(log.days().skip(1)).map(|(from, to)| to - from));
        let pauses = sorted(pauses.filter(|pause| (1..STRAY_DAYS).contains(pause)).map(f64::from));
        let usual = if pauses.is_empty() { WEEKEND } else { quantile(&pauses, PAUSES).max(WEEKEND) };
        let mut latest: Vec<_> = logs.flat_map(|log| log.days().rev().take(MAX_STRAYS + 1)).collect();
        latest.sort_unstable_by(|one, other| other.cmp(one));
        let strays = latest.windows(2).take(MAX_STRAYS).rposition(|pair| pair[0] - pair[1] >= STRAY_DAYS);
        let end = *latest.get(strays.map_or(0, |last| last + 1))?;
        Some(Self { days: usual.ceil() as i32, end: end.max(as_of.unwrap_or(end)), stray: strays.map(|_| latest[0]) })
    }

    pub fn has_ended(self, log: &TimeLog) -> bool {
        log.last_day().is_none_or(|last| self.end - last >= self.days)
    }
}

impl Display for Inactivity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [end, stray] = [Some(self.end), self.stray].map(|day| day.map(|day| calendar_day(day.into())));
        write!(
            formatter,
            "An item counts as open if it was worked on in the {} days up to {}.",
            self.days,
            end.unwrap_or_default()
        )?;
        stray.map_or(Ok(()), |stray| write!(formatter, " The entry of {stray} lies far past the rest; check its date."))
    }
}
