//! How a team's releases go, learned from snapshots of its past ones. Sprints and epics are learned apart, in the same way.
//!
//! ```text
//! log((items still to be finished + 1) / (open items + 1)) = α · inputs + error
//! log(days until nine tenths are done)                     = β · (log(items needed / its pace), inputs) + error
//! log(how much slower the last tenth goes)                 = γ + error
//! ```
//!
//! The first is net of what is added and dropped. The priors are those of a queue that grows a little.

mod regression;
mod snapshot;

use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};
use regression::{Case, Regression};
use serde::{Deserialize, Serialize};
use snapshot::USUAL_DAYS;
pub use snapshot::{Snapshot, recent_rate};

use super::Priors;
use super::record::{Day, Item};
use super::series::halved;
use crate::history::State;
use crate::stats::random::{Random, spaced};

/// The last few items of a release are often closed much later, so its end is learned at this share.
pub const NEARLY_ALL: f64 = 0.9;
const MIN_ITEMS: usize = 3;
const MAX_RELEASES: usize = 80;
const SNAPSHOTS: usize = 12;
const MAX_DAYS_BEFORE: Day = 365;
/// A release that still has open items counts as over this long after nearly all of it was done.
const QUIET_DAYS: Day = 14;
/// Errors in log time have a long tail toward early, as those of a log-gamma variable of this shape do. The other two
/// numbers are that variable's mean and standard deviation.
const SKEW: (f64, f64, f64) = (3.0, 0.922_784, 0.628_438);
/// One item in twenty is taken to be dropped, as if ten had been seen.
const DROPPED_PRIOR: (f64, f64) = (0.5, 10.0);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Habits {
    /// How many past releases they were learned from.
    pub learned_from: usize,
    /// Of a release's items.
    pub dropped_share: f64,
    growth: Regression,
    duration: Regression,
    tail: Regression,
}

/// One way that a release may go on.
#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    /// The items that will yet be finished, known or not.
    pub remaining: usize,
    /// How many of those bring it to nine tenths.
    needed: usize,
    /// The time for `n` items is `scale × n^power`, but for the last tenth.
    scale: f64,
    power: f64,
    log_slowing: f64,
}

/// How many items are this share of so many.
pub fn share_of(share: f64, items: usize) -> usize {
    (share * items as f64 - 1e-9).ceil() as usize
}

/// A release that is over.
struct Past<'a> {
    items: &'a [&'a Item],
    /// In order.
    finishes: Vec<Day>,
    /// When nine tenths were done.
    end: Day,
    has_stragglers: bool,
}

impl<'a> Past<'a> {
    fn of(items: &'a [&'a Item], today: Day) -> Option<Self> {
        let mut finishes: Vec<_> = items.iter().filter_map(|item| item.finished()).collect();
        finishes.sort_unstable();
        let (done, open) = (finishes.len(), items.iter().filter(|item| item.is_open()).count());
        let is_dated = done == items.iter().filter(|item| item.state == State::Finished).count();
        if done < MIN_ITEMS.max(share_of(NEARLY_ALL, done + open)) || !is_dated {
            return None;
        }
        let end = finishes[share_of(NEARLY_ALL, done) - 1];
        (open == 0 || end + QUIET_DAYS <= today).then_some(Self { items, finishes, end, has_stragglers: open > 0 })
    }

    /// Evenly spaced, from a little before its first finish.
    fn snapshot_days(&self) -> impl Iterator<Item = Day> {
        let days = (self.end - self.finishes[0] + 1) * 9 / 8;
        spaced(days.min(MAX_DAYS_BEFORE) as usize, SNAPSHOTS).map(|before| self.end - 1 - before as Day)
    }

    /// The log of the time that its last tenth took, over what it would have at the pace of the part before.
    fn slowing(&self, today: Day, weight: f64) -> Option<Case> {
        let (count, done) = (share_of(NEARLY_ALL, self.finishes.len()), self.finishes.len());
        let days_an_item = f64::from(self.end - self.finishes[count / 2] + 1) / (count - count / 2) as f64;
        // What is still open is taken to need as long again.
        let days = if self.has_stragglers { 2 * (today - self.end) } else { self.finishes[done - 1] - self.end };
        let observed = ((f64::from(days) + 1.0) / (days_an_item * (done - count) as f64 + 1.0)).ln();
        (done > count).then(|| Case { inputs: vec![1.0], observed, weight, noise: noise(done - count) / 2.0 })
    }
}

impl Habits {
    /// `shows_growth` is whether items say when they were raised.
    pub fn fit(
        releases: &[&[&Item]],
        today: Day,
        team_rate: impl Fn(Day) -> f64,
        shows_growth: bool,
        priors: &Priors,
    ) -> Self {
        let mut past: Vec<_> = releases.iter().filter_map(|items| Past::of(items, today)).collect();
        past.sort_by_key(|release| std::cmp::Reverse(release.end));
        past.truncate(MAX_RELEASES);
        let (mut growths, mut durations, mut tails) = (Vec::new(), Vec::new(), Vec::new());
        for release in &past {
            let worth = priors.cases_a_release * halved(f64::from(today - release.end), priors.release_half_life);
            let weight = worth / SNAPSHOTS as f64;
            for day in release.snapshot_days() {
                let then = Snapshot::of(release.items, day, team_rate(day));
                let needed = share_of(NEARLY_ALL, release.finishes.len()) - then.done;
                if then.open > 0 {
                    let growth = (release.finishes.len() - then.done + 1) as f64 / (then.open + 1) as f64;
                    growths.extend(shows_growth.then(|| Case {
                        inputs: then.growth_inputs(),
                        observed: growth.ln(),
                        weight,
                        noise: 0.0,
                    }));
                    let observed = ((f64::from(release.end - day) - 0.5) / USUAL_DAYS).ln();
                    durations.push(Case {
                        inputs: then.duration_inputs(needed),
                        observed,
                        weight,
                        noise: noise(needed),
                    });
                }
            }
            tails.extend(release.slowing(today, worth.min(1.0)));
        }
        let ended = || releases.iter().copied().flatten().filter(|item| !item.is_open());
        let dropped = ended().filter(|item| item.state == State::Dropped).count();
        Self {
            learned_from: past.len(),
            dropped_share: (dropped as f64 + DROPPED_PRIOR.0) / (ended().count() as f64 + DROPPED_PRIOR.1),
            growth: Regression::fit(&growths, &priors.growth, priors.growth_spread),
            duration: Regression::fit(&durations, &priors.duration, priors.duration_spread),
            tail: Regression::fit(&tails, &[priors.tail], priors.tail_spread),
        }
    }

    pub fn scenario(&self, now: &Snapshot, random: &mut Random) -> Scenario {
        let normal = |random: &mut Random| random.sample::<f64, _>(StandardNormal);
        let growth = self.growth.draw(random)(&now.growth_inputs()) + self.growth.spread * normal(random);
        // A release shrinks only by what is dropped, which is seldom three times the usual share.
        let fewest = (now.open as f64 * (1.0 - 3.0 * self.dropped_share)).ceil().max(1.0);
        let remaining = ((now.open + 1) as f64 * growth.min(5.0).exp() - 1.0).round().max(fewest) as usize;
        let needed = share_of(NEARLY_ALL, now.done + remaining).saturating_sub(now.done);

        let (shape, mean, deviation) = SKEW;
        let error = Gamma::new(shape, 1.0).map_or(0.0, |gamma| (random.sample(gamma).ln() - mean) / deviation);
        let anchor = needed.max(1);
        let log_days = self.duration.draw(random)(&now.duration_inputs(anchor))
            + (self.duration.spread.powi(2) + noise(anchor)).sqrt() * error;
        let power = self.duration.weight(1).clamp(0.4, 1.2);
        Scenario {
            remaining,
            needed,
            scale: USUAL_DAYS * log_days.exp() / (anchor as f64).powf(power),
            power,
            log_slowing: self.tail.draw(random)(&[1.0]) + self.tail.spread * normal(random),
        }
    }
}

/// The variance of the log of the time that so many items take, if they finish at random.
fn noise(items: usize) -> f64 {
    1.0 / items as f64
}

impl Scenario {
    /// Items a day, until nine tenths are done.
    pub fn rate(&self) -> f64 {
        (self.needed.max(1) as f64).powf(1.0 - self.power) / self.scale
    }

    /// The working time until so many more items are finished.
    pub fn time_for(&self, items: f64) -> f64 {
        let (unslowed, needed) = (|items: f64| self.scale * items.powf(self.power), self.needed as f64);
        if items <= needed {
            return unslowed(items);
        }
        // A slowing sets in by degrees, and is worst for the very last item.
        let degree = if self.log_slowing > 0.0 { (items - needed) / (self.remaining as f64 - needed) } else { 1.0 };
        unslowed(needed) + (unslowed(items) - unslowed(needed)) * (self.log_slowing * degree.min(1.0)).exp()
    }
}
