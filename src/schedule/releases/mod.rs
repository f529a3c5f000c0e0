//! How a team's releases go, learned from snapshots of its past ones. Sprints and epics are learned apart, in the same way.
//!
//! ```text
//! log((items still to be finished + 1) / (open items + 1)) = α · inputs + error
//! log(days until nine tenths are done)                     = β · (log(items needed / its pace), inputs) + error
//! log(time for half of those items / time for all)         = power × log(1/2) + error
//! log(how much slower the last tenth goes)                 = γ + error
//! log(days until its first finish, if it has had none)     = δ + error
//! ```
//!
//! The first is net of what is added and dropped. The priors are those of a queue that grows a little.

mod past;
mod regression;
mod snapshot;

use std::f64::consts::LN_2;

pub use past::{NEARLY_ALL, share_of};
use past::{Past, noise};
use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};
use regression::{Case, Regression};
use serde::{Deserialize, Serialize};
use snapshot::USUAL_DAYS;
pub use snapshot::{Snapshot, TeamPace};

use super::Priors;
use super::record::{Day, Item};
use super::series::halved;
use crate::history::State;
use crate::stats::random::Random;

const MAX_RELEASES: usize = 80;
/// The least and the most that a scenario's power may be.
const POWERS: (f64, f64) = (0.3, 2.0);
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
    power: Regression,
    tail: Regression,
    wait: Regression,
    /// The days of work that releases under way still claim.
    claimed: f64,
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
    /// That of the last tenth. It differs where the time for a few items would be a poor guide to many.
    tail_scale: f64,
    log_slowing: f64,
    /// Until work on it begins.
    wait: f64,
}

impl Habits {
    /// `shows_growth` is whether items say when they were raised.
    pub fn fit(releases: &[&[&Item]], today: Day, team: &TeamPace, shows_growth: bool, priors: &Priors) -> Self {
        let mut latest = releases.to_vec();
        latest.sort_by_cached_key(|items| std::cmp::Reverse(items.iter().filter_map(|item| item.finished()).max()));
        let past: Vec<_> = latest.iter().filter_map(|items| Past::of(items, today, team)).take(MAX_RELEASES).collect();
        let all = |of: &dyn Fn(&Past, f64) -> Vec<Case>| {
            let worth = |release: &Past| halved(f64::from(today - release.end), priors.release_half_life);
            past.iter().flat_map(|release| of(release, priors.cases_a_release * worth(release))).collect::<Vec<_>>()
        };
        let ended = || releases.iter().copied().flatten().filter(|item| !item.is_open());
        let dropped = ended().filter(|item| item.state == State::Dropped).count();
        let if_raised = |cases: Vec<Case>| if shows_growth { cases } else { Vec::new() };
        Self {
            learned_from: past.len(),
            claimed: releases.iter().map(|items| Snapshot::of(items, today, team).days_claimed()).sum(),
            dropped_share: (dropped as f64 + DROPPED_PRIOR.0) / (ended().count() as f64 + DROPPED_PRIOR.1),
            growth: Regression::fit(
                &if_raised(all(&|release, worth| release.growths(worth))),
                &priors.growth,
                priors.growth_spread,
            ),
            duration: Regression::fit(
                &all(&|release, worth| release.durations(worth)),
                &priors.duration,
                priors.duration_spread,
            ),
            power: Regression::fit(&all(&|release, worth| release.halves(worth)), &[priors.power], priors.power_spread),
            tail: Regression::fit(
                &all(&|release, worth| release.slowing(today, worth)),
                &[priors.tail],
                priors.tail_spread,
            ),
            wait: Regression::fit(
                &if_raised(all(&|release, worth| release.waits(worth))),
                &[priors.wait],
                priors.wait_spread,
            ),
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
        let skewed = |random: &mut Random| {
            Gamma::new(shape, 1.0).map_or(0.0, |gamma| (random.sample(gamma).ln() - mean) / deviation)
        };
        let power =
            (self.power.draw(random)(&[1.0]) + self.power.spread * normal(random) / LN_2).clamp(POWERS.0, POWERS.1);
        let (duration, error) = (self.duration.draw(random), skewed(random));
        let scale = |items: usize| {
            let log_days =
                duration(&now.duration_inputs(items)) + (self.duration.spread.powi(2) + noise(items)).sqrt() * error;
            USUAL_DAYS * log_days.exp() / (items as f64).powf(power)
        };
        let log_wait = self.wait.draw(random)(&[1.0]) + self.wait.spread * skewed(random);
        // It cannot have the pace that others have. Their ends and its start may overlap.
        let wait = log_wait.exp().max(self.claimed * random.random_range(0.6..1.4));
        Scenario {
            remaining,
            needed,
            scale: scale(needed.max(1)),
            tail_scale: scale(needed.max(remaining.div_ceil(2))),
            power,
            wait: if now.done == 0 { wait } else { 0.0 },
            log_slowing: self.tail.draw(random)(&[1.0]) + self.tail.spread * normal(random),
        }
    }
}

impl Scenario {
    /// Items a day, until nine tenths are done.
    pub fn rate(&self) -> f64 {
        (self.needed.max(1) as f64).powf(1.0 - self.power) / self.scale
    }

    /// The working time until so many more items are finished, if `growth` times its own work is asked of it.
    pub fn time_for(&self, items: f64, growth: f64) -> f64 {
        self.wait + growth * self.time_at_work(items / growth)
    }

    fn time_at_work(&self, items: f64) -> f64 {
        let (unslowed, needed) = (|items: f64| self.scale * items.powf(self.power), self.needed as f64);
        if items <= needed {
            return unslowed(items);
        }
        // A slowing sets in by degrees, and is worst for the very last item.
        let degree = if self.log_slowing > 0.0 { (items - needed) / (self.remaining as f64 - needed) } else { 1.0 };
        unslowed(needed)
            + self.tail_scale
                * (items.powf(self.power) - needed.powf(self.power))
                * (self.log_slowing * degree.min(1.0)).exp()
    }
}
