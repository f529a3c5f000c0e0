//! Which of a project's forecasts counts, and what has become of the work.

use std::collections::HashMap;

use chrono::{DateTime, NaiveDate, Utc};
use indexmap::IndexMap;

use crate::history::day_of;
use crate::methods::Interval;

/// A kept forecast.
#[derive(Clone, Debug, Default)]
pub struct Promise {
    /// The same for every forecast of one project or total.
    pub key: String,
    pub id: String,
    /// The keys of a total's projects, in order.
    pub items: Vec<String>,
    pub made_at: DateTime<Utc>,
    pub version: i64,
    /// Whether the actual was known by then.
    pub is_late: bool,
    pub is_retracted: bool,
    pub spent: Option<f64>,
    pub estimate: f64,
    pub expected: f64,
    /// At least one.
    pub intervals: Vec<Interval>,
    /// Each as an interval from zero, at the level of its probability.
    pub commitments: Vec<Interval>,
    pub team_estimate: Option<f64>,
    pub group: Option<String>,
}

/// What a dataset says of a project.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fact {
    pub actual: Option<f64>,
    pub finished: Option<NaiveDate>,
    /// The effort that it had used when a file last listed it as open, and when that was.
    pub spent: Option<(DateTime<Utc>, f64)>,
    /// When a file first listed it with work logged.
    pub started_at: Option<DateTime<Utc>>,
    /// Whether it was dropped, and so will have no actual.
    pub is_withdrawn: bool,
}

/// A project or total, with the one forecast that counts.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub promise: &'a Promise,
    pub actual: Option<f64>,
    /// So far.
    pub spent: f64,
    /// When it finished, or else when it was forecast.
    pub day: NaiveDate,
}

pub struct Cases<'a> {
    /// Both in the order of their days.
    pub projects: Vec<Case<'a>>,
    pub totals: Vec<Case<'a>>,
    /// How many were forecast only after their actual was known.
    pub late: usize,
    pub withdrawn: usize,
    /// How many forecasts a later one replaced.
    pub replaced: usize,
}

impl Case<'_> {
    pub fn interval(&self, cl: f64) -> Option<&Interval> {
        self.promise.intervals.iter().find(|interval| interval.cl == cl)
    }

    /// At that level, or else at the first that was promised.
    pub fn usual(&self, cl: f64) -> &Interval {
        self.interval(cl).unwrap_or(&self.promise.intervals[0])
    }

    pub fn is_certain_miss(&self, interval: &Interval) -> bool {
        self.actual.is_none() && self.spent > interval.upper
    }

    /// The actual over the estimate.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.actual? / self.promise.estimate).filter(|ratio| ratio.is_finite())
    }
}

impl<'a> Cases<'a> {
    /// The promises come in the order made.
    pub fn of(promises: &'a [Promise], facts: &HashMap<String, Fact>) -> Self {
        let mut timely = IndexMap::<_, Vec<_>>::new();
        for promise in promises.iter().filter(|promise| !promise.is_retracted) {
            // A total of other items is another promise, though it has the same name.
            let earlier = timely.entry((promise.key.as_str(), &promise.items[..])).or_default();
            earlier.extend((!promise.is_late).then_some(promise));
        }
        let fact = |key: &str| facts.get(key).copied().unwrap_or_default();
        let spent = |key: &str| {
            let told = timely.get(&(key, &[][..])).into_iter().flatten();
            let told = told.filter_map(|promise| Some((promise.made_at, promise.spent?))).chain(fact(key).spent);
            fact(key).actual.or(told.max_by_key(|(time, _)| *time).map(|(_, spent)| spent)).unwrap_or(0.0)
        };
        let mut cases = Self { projects: Vec::new(), totals: Vec::new(), late: 0, withdrawn: 0, replaced: 0 };
        let is_withdrawn = |key: &String| fact(key).is_withdrawn && fact(key).actual.is_none();
        for (&(_, items), promises) in &timely {
            let is_total = !items.is_empty();
            let Some(first) = promises.first() else {
                cases.late += 1;
                continue;
            };
            let keys = if is_total { items } else { std::slice::from_ref(&first.key) };
            let started_at = keys.iter().filter_map(|key| fact(key).started_at).min();
            let place = counted(promises, started_at, keys.iter().filter_map(|key| fact(key).finished).min());
            let promise = promises[place];
            cases.replaced += place;
            if keys.iter().all(is_withdrawn) {
                cases.withdrawn += 1;
                continue;
            }
            let finished = keys.iter().filter_map(|key| fact(key).finished).max();
            let case = Case {
                promise,
                actual: keys.iter().map(|key| fact(key).actual.or(is_withdrawn(key).then(|| spent(key)))).sum(),
                spent: keys.iter().map(|key| spent(key)).sum(),
                day: finished.unwrap_or(day_of(promise.made_at)),
            };
            if is_total { &mut cases.totals } else { &mut cases.projects }.push(case);
        }
        cases.projects.sort_by_key(|case| case.day);
        cases.totals.sort_by_key(|case| case.day);
        cases
    }
}

/// The place of the last forecast from before work is known to have begun, or else of the first. A project's date of
/// finishing may show that one came too late, though its actual had not been uploaded yet.
fn counted(promises: &[&Promise], started_at: Option<DateTime<Utc>>, finished: Option<NaiveDate>) -> usize {
    let has_finished = |promise: &Promise| finished.is_some_and(|finished| finished < day_of(promise.made_at));
    let is_before_work = |promise: &&&Promise| {
        promise.spent.is_none_or(|spent| spent == 0.0)
            && started_at.is_none_or(|started_at| promise.made_at < started_at)
            && has_finished(promise) == has_finished(promises[0])
    };
    promises.iter().take_while(is_before_work).count().saturating_sub(1)
}
