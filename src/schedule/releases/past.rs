//! A release that is over, as cases for the regressions. Each method takes the weight that the whole release is worth.

use super::regression::Case;
use super::snapshot::{Snapshot, TeamPace, USUAL_DAYS};
use crate::history::State;
use crate::schedule::record::{Day, Item};
use crate::stats::random::spaced;

/// The last few items of a release are often closed much later, so its end is learned at this share.
pub const NEARLY_ALL: f64 = 0.9;
const MIN_ITEMS: usize = 3;
const SNAPSHOTS: usize = 12;
const MAX_DAYS_BEFORE: Day = 365;
/// A release that is nearly done counts as over once it has finished one item at most in so many days.
const QUIET_DAYS: Day = 14;

/// How many items are this share of so many.
pub fn share_of(share: f64, items: usize) -> usize {
    (share * items as f64 - 1e-9).ceil() as usize
}

/// The variance of the log of the time that so many items take, if they finish at random.
pub fn noise(items: usize) -> f64 {
    1.0 / items as f64
}

pub struct Past<'a> {
    items: &'a [&'a Item],
    /// In order.
    finishes: Vec<Day>,
    /// How many of those are nine tenths, and when they were done.
    nearly_all: usize,
    pub end: Day,
    has_stragglers: bool,
    /// Evenly spaced, from a little before its first finish.
    snapshots: Vec<(Day, Snapshot)>,
}

impl<'a> Past<'a> {
    pub fn of(items: &'a [&'a Item], today: Day, team: &TeamPace) -> Option<Self> {
        let mut finishes: Vec<_> = items.iter().filter_map(|item| item.finished()).collect();
        finishes.sort_unstable();
        let (done, open) = (finishes.len(), items.iter().filter(|item| item.is_open()).count());
        let is_dated = done == items.iter().filter(|item| item.state == State::Finished).count();
        let is_active = || open > 0 && finishes[done - 2] + QUIET_DAYS > today;
        if done < MIN_ITEMS.max(share_of(NEARLY_ALL, done + open)) || !is_dated || is_active() {
            return None;
        }
        let nearly_all = share_of(NEARLY_ALL, done);
        let end = finishes[nearly_all - 1];
        let snapshots =
            days_before(end, (end - finishes[0] + 1) * 9 / 8).map(|day| (day, Snapshot::of(items, day, team)));
        let snapshots = snapshots.filter(|(_, then)| then.open > 0).collect();
        Some(Self { items, finishes, nearly_all, end, has_stragglers: open > 0, snapshots })
    }

    pub fn growths(&self, worth: f64) -> Vec<Case> {
        let case = |(_, then): &(Day, Snapshot)| {
            let growth = (self.finishes.len() - then.done + 1) as f64 / (then.open + 1) as f64;
            Case { inputs: then.growth_inputs(), observed: growth.ln(), weight: worth / SNAPSHOTS as f64, noise: 0.0 }
        };
        self.snapshots.iter().map(case).collect()
    }

    pub fn durations(&self, worth: f64) -> Vec<Case> {
        let case = |(day, then): &(Day, Snapshot)| {
            let (needed, observed) = (self.nearly_all - then.done, (days_between(*day, self.end) / USUAL_DAYS).ln());
            Case {
                inputs: then.duration_inputs(needed),
                observed,
                weight: worth / SNAPSHOTS as f64,
                noise: noise(needed),
            }
        };
        self.snapshots.iter().map(case).collect()
    }

    /// The time for half of the items that were needed, against that for all of them.
    pub fn halves(&self, worth: f64) -> Vec<Case> {
        let case = |(day, then): &(Day, Snapshot)| {
            let needed = self.nearly_all - then.done;
            let half = Some(needed / 2).filter(|half| *half > 0)?;
            let observed =
                (days_between(*day, self.finishes[then.done + half - 1]) / days_between(*day, self.end)).ln();
            let inputs = vec![(half as f64 / needed as f64).ln()];
            Some(Case { inputs, observed, weight: worth / SNAPSHOTS as f64, noise: noise(half) - noise(needed) })
        };
        self.snapshots.iter().filter_map(case).collect()
    }

    /// The time that its last tenth took, over what it would have at the pace of the part before.
    pub fn slowing(&self, today: Day, worth: f64) -> Vec<Case> {
        let (count, done) = (self.nearly_all, self.finishes.len());
        let days_an_item = f64::from(self.end - self.finishes[count / 2] + 1) / (count - count / 2) as f64;
        // What is still open is taken to need as long again.
        let days = if self.has_stragglers { 2 * (today - self.end) } else { self.finishes[done - 1] - self.end };
        let observed = ((f64::from(days) + 1.0) / (days_an_item * (done - count) as f64 + 1.0)).ln();
        Vec::from_iter((done > count).then(|| Case {
            inputs: vec![1.0],
            observed,
            weight: worth.min(1.0),
            noise: noise(done - count) / 2.0,
        }))
    }

    /// From the days on which it had items, and none of them was finished.
    pub fn waits(&self, worth: f64) -> Vec<Case> {
        let first = self.finishes[0];
        let planned = self.items.iter().filter_map(|item| item.raised).min().unwrap_or(first);
        let days: Vec<_> = days_before(first, (first - planned).max(1)).collect();
        let weight = worth.min(2.0) / days.len() as f64;
        days.iter()
            .map(|day| Case { inputs: vec![1.0], observed: days_between(*day, first).ln(), weight, noise: 0.0 })
            .collect()
    }
}

fn days_before(end: Day, days: Day) -> impl Iterator<Item = Day> {
    spaced(days.min(MAX_DAYS_BEFORE) as usize, SNAPSHOTS).map(move |before| end - 1 - before as Day)
}

/// From the end of one day to the middle of a later one.
fn days_between(from: Day, to: Day) -> f64 {
    f64::from(to - from) - 0.5
}
