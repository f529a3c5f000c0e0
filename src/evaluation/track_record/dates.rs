//! How kept forecasts of dates turned out, and how each subject's forecast moved.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::methods::HitRate;
use crate::schedule::answer::{DateRange, Finish};

/// A kept forecast, and what its history now shows.
pub struct DatePromise {
    /// The same for all forecasts of one piece of work.
    pub key: String,
    pub subject: String,
    pub forecast: Uuid,
    pub as_of: NaiveDate,
    pub finish: Finish,
    pub actual: Option<NaiveDate>,
    /// The history's own day.
    pub known_until: NaiveDate,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DateRecord {
    /// Forecasts whose result is not known yet.
    pub open: usize,
    /// Those whose work is done, or has run past their range.
    pub scored: usize,
    pub levels: Vec<HitRate>,
    /// The latest first.
    pub subjects: Vec<DateSubject>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DateSubject {
    #[schema(example = "release 4.2")]
    pub subject: String,
    /// When it was done.
    pub actual: Option<NaiveDate>,
    /// From the earliest. Of several from one day's history, the last one counts.
    pub forecasts: Vec<MovedForecast>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MovedForecast {
    pub forecast: Uuid,
    pub as_of: NaiveDate,
    pub estimate: Option<NaiveDate>,
    /// By how many days the estimate is later than the one before.
    pub moved: Option<i64>,
    /// The first that was asked for.
    pub interval: DateRange,
    /// Null until that is known.
    pub held: Option<bool>,
}

impl DatePromise {
    fn held(&self, range: &DateRange) -> Option<bool> {
        let has_run_out = range.upper.is_some_and(|upper| upper <= self.known_until);
        self.actual.map(|actual| range.holds(actual)).or(has_run_out.then_some(false))
    }
}

impl DateRecord {
    /// `promises` are in the order made.
    pub fn of(promises: Vec<DatePromise>) -> Self {
        let mut by_work = IndexMap::<_, BTreeMap<_, _>>::new();
        for promise in promises {
            by_work.entry(promise.key.clone()).or_default().insert(promise.as_of, promise);
        }
        let mut hits = IndexMap::<_, (f64, f64)>::new();
        for promise in by_work.values().flat_map(|promises| promises.values()) {
            for (range, held) in promise.finish.intervals.iter().filter_map(|range| Some((range, promise.held(range)?)))
            {
                let (hits, count) = hits.entry(range.cl.to_bits()).or_default();
                *hits += f64::from(held);
                *count += 1.0;
            }
        }
        hits.sort_keys();
        let subjects: Vec<_> = by_work
            .into_values()
            .rev()
            .filter_map(|promises| subject(&Vec::from_iter(promises.into_values())))
            .collect();
        let counted = |is_known: bool| {
            subjects.iter().flat_map(|subject| &subject.forecasts).filter(|own| own.held.is_some() == is_known).count()
        };
        let levels = hits.into_iter().map(|(cl, (hits, count))| HitRate { cl: f64::from_bits(cl), hit: hits / count });
        Self { open: counted(false), scored: counted(true), levels: levels.collect(), subjects }
    }
}

fn subject(promises: &[DatePromise]) -> Option<DateSubject> {
    let moved = |(place, promise): (usize, &DatePromise)| {
        let (estimate, interval) = (promise.finish.estimate, *promise.finish.intervals.first()?);
        let before = place.checked_sub(1).and_then(|before| promises[before].finish.estimate);
        let moved = estimate.zip(before).map(|(now, before)| (now - before).num_days());
        Some(MovedForecast {
            forecast: promise.forecast,
            as_of: promise.as_of,
            estimate,
            moved,
            interval,
            held: promise.held(&interval),
        })
    };
    let last = promises.last()?;
    Some(DateSubject {
        subject: last.subject.clone(),
        actual: last.actual,
        forecasts: promises.iter().enumerate().filter_map(moved).collect(),
    })
}
