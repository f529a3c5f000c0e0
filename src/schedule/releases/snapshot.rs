//! How a release stood on one day, and what of that tells how it will go on.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use crate::history::State;
use crate::schedule::record::{Day, Item};
use crate::schedule::series::{Window, halved};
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
    first: Day,
    /// For each day from the first finish on: the share of its finishes that counts, and the recent rate at its end.
    days: Vec<(f64, f64)>,
}

impl TeamPace {
    /// `finishes` are in order, and there is at least one.
    pub fn new(finishes: &[Day], today: Day, kept: impl Fn(Day) -> f64) -> Self {
        let (window, mut sum) = (Window { first: finishes[0], last: today }, 0.0);
        let days = window.days().zip(window.daily(finishes.iter().map(|day| (*day, 1.0)))).map(|(day, count)| {
            sum = sum * halved(1.0, HALF_LIFE) + count * kept(day);
            (kept(day), as_rate(sum, window.first, day))
        });
        Self { first: window.first, days: days.collect() }
    }

    fn on(&self, day: Day) -> (f64, f64) {
        usize::try_from(day - self.first).ok().and_then(|place| self.days.get(place).copied()).unwrap_or((1.0, 0.0))
    }

    fn kept(&self, day: Day) -> f64 {
        self.on(day).0
    }

    fn rate(&self, day: Day) -> f64 {
        self.on(day).1.max(1e-3)
    }
}

/// The exponentially weighted rate of events up to a day. Nothing could happen before `since`.
fn recent_rate(events: impl Iterator<Item = (Day, f64)>, since: Day, day: Day) -> f64 {
    let sum: f64 = events
        .filter(|(own, _)| *own <= day)
        .map(|(own, amount)| amount * halved(f64::from(day - own), HALF_LIFE))
        .sum();
    as_rate(sum, since, day)
}

fn as_rate(sum: f64, since: Day, day: Day) -> f64 {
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
