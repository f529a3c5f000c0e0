//! When each open item will be done, if it is left to the team's habits. Moving on and being dropped are competing risks:
//!
//! ```text
//! F(t) = ∫₀ᵗ moving on(u) × exp(−∫₀ᵘ moving on + dropping) du
//! ```
//!
//! Where the history says when work began, an item first waits to be started, and then to be finished.

mod life_table;

pub use life_table::Setting;
use life_table::{ByAge, LifeTable, Rates, Spell};
use serde::{Deserialize, Serialize};

use super::Record;
use super::grid::{KNOTS, Moment};
use super::pace::filter::{Belief, fading, filter};
use super::record::{Day, Item};
use super::series::weekly;
use crate::history::State;
use crate::stats::summary::{mean, quantile, sorted};

/// Of the prior rates of moving on, and of being dropped.
const PRIOR_SCALES: [f64; 2] = [0.25, 0.075];
/// The items' shared factor is as uncertain as their rate over this many weeks.
const SHARED_WEEKS: usize = 3;
/// The time from start to finish is taken at so many of its quantiles.
const CYCLE_TIMES: usize = 5;
const RECENT_DAYS: Day = 180;
/// An item is old once it has waited longer than this share of finished items did.
const OLD: f64 = 0.8;

#[derive(Debug, Serialize, Deserialize)]
pub struct Waiting {
    queued: Phase,
    started: Option<Started>,
    /// Between any two items, on the probit scale.
    pub correlation: f64,
    /// In days.
    pub old_age: f64,
}

#[derive(Debug, Serialize, Deserialize)]
struct Started {
    phase: Phase,
    cycle_times: [f64; CYCLE_TIMES],
    /// Of started items, the share that is finished and not dropped.
    finished_share: f64,
}

/// The rates in one state.
#[derive(Debug, Serialize, Deserialize)]
struct Phase {
    moving_on: Rates,
    dropping: Rates,
    /// The factor on the rate of moving on, between each two knots. It starts from how the last weeks went.
    period_effects: Vec<f64>,
    /// That of the factor's logarithm.
    variance: f64,
}

/// All that decides one open item's chances.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub is_started: bool,
    /// Days in its present state.
    pub age: Day,
    effects: [ByAge; 2],
}

/// One item's chance of being done by each knot.
pub type Curve = Vec<f32>;

impl Waiting {
    /// Also gives the standing of each open item, in order.
    pub fn fit(record: &Record, setting: &Setting) -> (Self, Vec<Standing>) {
        let today = record.today;
        let finished = || record.items.iter().filter(|item| item.finished().is_some());
        let has_starts = setting.priors.uses_starts
            && 2 * finished().filter(|item| item.started.is_some()).count() > finished().count()
            && record.items.iter().any(|item| item.is_open() && item.started.is_some());
        let start = |item: &Item| item.started.filter(|_| has_starts);

        let (queued, in_queue) = Phase::fit(record, setting, |item| {
            let from = item.raised.or(item.is_open().then_some(today))?;
            let until_its_end = || Some((from, item.last_seen(today)?, item.state));
            start(item).map_or_else(until_its_end, |start| Some((from.min(start), start, State::Finished)))
        });
        let (started, under_way) = has_starts
            .then(|| Phase::fit(record, setting, |item| Some((start(item)?, item.last_seen(today)?, item.state))))
            .unzip();
        let standings = record.items.iter().enumerate().filter(|(_, item)| item.is_open()).filter_map(|(place, _)| {
            let started = under_way.as_ref().and_then(|standings| standings[place].clone());
            started.map(|standing| Standing { is_started: true, ..standing }).or_else(|| in_queue[place].clone())
        });

        let variance =
            setting.priors.shared_variance * mean(started.iter().chain([&queued]).map(|phase| phase.variance));
        let lead_times = sorted(finished().filter_map(|item| Some(f64::from(item.ended? - item.raised?))));
        let waiting = Self {
            queued,
            started: started.map(|phase| Started::new(phase, record)),
            correlation: variance / (1.0 + variance),
            old_age: quantile(&lead_times, OLD),
        };
        (waiting, standings.collect())
    }

    /// Gives each item's curve. What they share is worked out once.
    pub fn curves(&self) -> impl Fn(&Standing) -> Curve + Sync {
        let earlier = |started: &Started| {
            KNOTS.iter().map(|time| started.cycle_times.map(|days| Moment::at(time - days))).collect::<Vec<_>>()
        };
        let starts = self.started.as_ref().map(earlier).unwrap_or_default();
        move |standing| match &self.started {
            None => self.queued.curve(standing),
            Some(started) if standing.is_started => started.phase.curve(standing),
            Some(started) => {
                let begun = self.queued.curve(standing);
                let done = |starts: &[Moment; CYCLE_TIMES]| mean(starts.map(|at| at.read(|knot| begun[knot])));
                starts.iter().map(|starts| (started.finished_share * done(starts)) as f32).collect()
            }
        }
    }
}

impl Started {
    fn new(phase: Phase, record: &Record) -> Self {
        let latest = record.items.iter().filter_map(Item::finished).max().unwrap_or(record.today);
        let ended =
            || record.items.iter().filter(|item| item.started.is_some() && item.ended > Some(latest - RECENT_DAYS));
        let days = sorted(ended().filter_map(|item| Some(f64::from(item.finished()? - item.started?))));
        Self {
            phase,
            cycle_times: std::array::from_fn(|place| quantile(&days, (place as f64 + 0.5) / CYCLE_TIMES as f64)),
            finished_share: (days.len() as f64 + 0.95) / (ended().count() as f64 + 1.0),
        }
    }
}

impl Phase {
    /// `spell` gives an item's first and last day in this state, and how it left: finished stands for moving on.
    fn fit(
        record: &Record,
        setting: &Setting,
        spell: impl Fn(&Item) -> Option<(Day, Day, State)>,
    ) -> (Self, Vec<Option<Standing>>) {
        let (mut spells, mut outcomes) = (Vec::new(), Vec::new());
        for (place, item) in record.items.iter().enumerate() {
            let Some((from, until, state)) = spell(item) else { continue };
            spells.push(Spell { from, until, levels: &item.levels });
            outcomes.push((place, state));
        }
        let [moving_on, dropping] = [(State::Finished, PRIOR_SCALES[0]), (State::Dropped, PRIOR_SCALES[1])]
            .map(|(state, scale)| LifeTable::fit(&spells, |spell| outcomes[spell].1 == state, scale, setting));
        let mut standings = vec![None; record.items.len()];
        for (spell, &(place, _)) in outcomes.iter().enumerate().filter(|(_, (_, state))| *state == State::Open) {
            let (age, effects) =
                (record.today - spells[spell].from, [moving_on.effects[spell], dropping.effects[spell]]);
            standings[place] = Some(Standing { is_started: false, age, effects });
        }

        let (priors, expected) = (setting.priors, weekly(&moving_on.expected));
        let filtered = filter(&weekly(&moving_on.observed), &expected, SHARED_WEEKS as f64, priors);
        let period_effect = |pair: &[f64]| {
            let left = fading(pair[0].midpoint(pair[1]) / 7.0, priors);
            let means = filtered.candidates.iter().map(|candidate| {
                let Belief { mean: [level, swing], covariance } = candidate.belief;
                candidate.weight
                    * (priors.persistence * level + left * swing + covariance[0].midpoint(candidate.swing)).exp()
            });
            means.sum()
        };
        // Items that end in bursts move together too.
        let (ahead, events) =
            (filtered.forecasts[expected.len() - 1], expected.iter().rev().take(SHARED_WEEKS).sum::<f64>());
        let phase = Self {
            moving_on: moving_on.rates,
            dropping: dropping.rates,
            period_effects: KNOTS.windows(2).map(period_effect).collect(),
            variance: ahead.variance + (ahead.dispersion - 1.0).max(0.0) / (events + ahead.dispersion),
        };
        (phase, standings)
    }

    fn curve(&self, Standing { age, effects, .. }: &Standing) -> Curve {
        let (mut waiting, mut moved) = (1.0, 0.0);
        let later = KNOTS.windows(2).zip(&self.period_effects).map(|(pair, period_effect)| {
            let age = f64::from(*age) + pair[0].midpoint(pair[1]);
            let moving_on = period_effect * self.moving_on.at(age, &effects[0]);
            let either = moving_on + self.dropping.at(age, &effects[1]);
            let leaving = waiting * -(either * (pair[0] - pair[1])).exp_m1();
            waiting -= leaving;
            moved += leaving * moving_on / either;
            moved as f32
        });
        std::iter::once(0.0).chain(later).collect()
    }
}
