//! How a release stood on one day, and what of that tells how it will go on.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use crate::history::State;
use crate::schedule::record::{Day, Item};
use crate::schedule::series::halved;
use crate::stats::summary::{quantile, sorted};

/// Of the rates here.
const HALF_LIFE: f64 = 21.0;
/// Every release is credited with this part of the team's pace, since one that gets none now will get some.
const LEAST_PART: f64 = 0.08;
/// The inputs are measured from a release of this size, part of the pace, age of open items and days left.
const USUAL_OPEN: f64 = 20.0;
const USUAL_PART: f64 = 0.5;
const USUAL_AGE: f64 = 50.0;
pub const USUAL_DAYS: f64 = 40.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub done: usize,
    pub open: usize,
    pub dropped: usize,
    /// Items a day, lately: its own finishes, its new items, and the team's finishes.
    rate: f64,
    arrivals: f64,
    team_rate: f64,
    /// The median, of its open items.
    age: f64,
}

/// The whole team's finishes by day, in which a day of mass closing counts as one busy day.
pub struct TeamPace {
    /// In order: the day, its finishes, and the share of them that counts.
    days: Vec<(Day, f64, f64)>,
}

impl TeamPace {
    /// `finishes` are in order, and there is at least one.
    pub fn new(finishes: &[Day], kept: impl Fn(Day) -> f64) -> Self {
        Self {
            days: finishes.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as f64, kept(same[0]))).collect(),
        }
    }

    fn since(&self, day: Day) -> &[(Day, f64, f64)] {
        &self.days[self.days.partition_point(|own| own.0 < day)..]
    }

    fn rate(&self, day: Day) -> f64 {
        let within_a_year = self.since(day - 365).iter().take_while(|own| own.0 <= day);
        recent_rate(within_a_year.map(|(day, count, kept)| (*day, count * kept)), self.days[0].0, day).max(1e-3)
    }

    fn kept(&self, day: Day) -> f64 {
        self.since(day).first().map_or(1.0, |own| own.2)
    }
}

/// The exponentially weighted rate of events up to a day. Nothing could happen before `since`.
fn recent_rate(events: impl Iterator<Item = (Day, f64)>, since: Day, day: Day) -> f64 {
    let sum: f64 = events
        .filter(|(own, _)| *own <= day)
        .map(|(own, amount)| amount * halved(f64::from(day - own), HALF_LIFE))
        .sum();
    let days = f64::from(day - since + 1).max(HALF_LIFE / 2.0);
    sum * LN_2 / HALF_LIFE / (1.0 - halved(days, HALF_LIFE))
}

impl Snapshot {
    pub fn of(items: &[&Item], day: Day, team: &TeamPace) -> Self {
        let known = || items.iter().filter(|item| item.state_on(day).is_some());
        let in_state = |state: State| items.iter().filter(move |item| item.state_on(day) == Some(state));
        let finishes = || known().filter_map(|item| item.finished());
        let began = finishes().min().unwrap_or(day).min(day);
        // What was raised before work began is its plan, and no sign of growth.
        let added = known().filter_map(|item| item.raised).filter(|raised| *raised > began);
        let ages = sorted(in_state(State::Open).filter_map(|item| Some(f64::from(day - item.raised?))));
        Self {
            done: in_state(State::Finished).count(),
            open: in_state(State::Open).count(),
            dropped: in_state(State::Dropped).count(),
            rate: recent_rate(finishes().map(|day| (day, team.kept(day))), began, day),
            arrivals: recent_rate(added.map(|day| (day, 1.0)), began, day),
            team_rate: team.rate(day),
            age: if ages.is_empty() { USUAL_AGE } else { quantile(&ages, 0.5) },
        }
    }

    pub fn part_of_pace(&self) -> f64 {
        (self.rate.abs() / self.team_rate).min(1.0)
    }

    /// The days that the team needs for its open items, as far as it has the team's attention.
    pub fn days_claimed(&self) -> f64 {
        self.part_of_pace() * self.open as f64 / self.team_rate
    }

    fn credited(&self, rate: f64) -> f64 {
        rate + LEAST_PART * self.team_rate
    }

    /// A constant, and then: its part of the pace, how far along it is, whether items arrive faster than they are
    /// finished, the age of its open items, and their number.
    pub fn growth_inputs(&self) -> Vec<f64> {
        let (rate, arrivals) = (self.credited(self.rate), self.credited(self.arrivals));
        vec![
            1.0,
            (rate / self.team_rate / USUAL_PART).ln(),
            ((self.done + 3) as f64 / (self.open + 1) as f64).ln(),
            2.0 * arrivals / (rate + arrivals) - 0.5,
            ((self.age + 7.0) / USUAL_AGE).ln(),
            ((self.open + 1) as f64 / USUAL_OPEN).ln(),
        ]
    }

    /// The same, with the time that `needed` more items would take at its present pace in second place.
    pub fn duration_inputs(&self, needed: usize) -> Vec<f64> {
        let mut inputs = self.growth_inputs();
        inputs.insert(1, (needed as f64 / self.credited(self.rate) / USUAL_DAYS).ln());
        inputs
    }
}
