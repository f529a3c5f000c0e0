//! Kept forecasts against what happened. A record is worked out afresh each time, so a corrected actual scores again.

mod cases;
mod dates;
mod drift;
mod tally;

use std::collections::{BTreeMap, HashMap};

use cases::{Case, Cases};
pub use cases::{Fact, Promise};
pub use dates::{DatePromise, DateRecord, DateSubject, MovedForecast};
pub use drift::{Drift, Sign};
use serde::{Deserialize, Serialize};
pub use tally::{Bias, Kept, Tally, Team};
use utoipa::ToSchema;

pub use super::period::Period;
use super::{MAX_POINTS, Point};
use crate::history::fold;
use crate::methods::{Confidence, Interval};
use crate::stats::random::spaced;

/// Of each list.
const MAX_LISTED: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TrackRecord {
    /// Of projects. Each counts once, however often it was forecast.
    #[serde(flatten)]
    pub projects: Tally,
    /// How many were forecast only after their actual was known, and never count.
    pub late: usize,
    /// How many were dropped, and so will have no actual.
    pub withdrawn: usize,
    /// How many forecasts a later one replaced before work began. They stay on record, and are not scored.
    pub replaced: usize,
    /// How many forecasts were retracted. They stay on record too.
    pub retracted: usize,
    /// The level that was promised most often. A forecast that lacks it is judged at its own first level.
    pub cl: f64,
    pub drift: Drift,
    pub team: Option<Team>,
    /// The latest 100, by when work finished or, if it is open or has no date, by when it was forecast.
    pub periods: Vec<Slice>,
    /// The feature that the `groups` are of.
    pub group_by: Option<String>,
    /// The largest 100.
    pub groups: Vec<Slice>,
    /// The latest 100 versions of the model.
    pub versions: Vec<Slice>,
    /// Open work that has used more than its upper bound: the 100 that have used most.
    pub certain_misses: Vec<ScoredForecast>,
    pub certain_miss_count: usize,
    pub totals: Tally,
    /// The latest 100.
    pub each_total: Vec<ScoredForecast>,
    /// A sample of the scored projects.
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Slice {
    #[schema(example = "2026-Q3")]
    pub name: String,
    #[serde(flatten)]
    pub tally: Tally,
}

/// What was promised of a project or a total, and what has come of it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoredForecast {
    pub id: String,
    pub estimate: f64,
    pub interval: Interval,
    pub spent: f64,
    /// Null while it is open.
    pub actual: Option<f64>,
    /// Null while that is not certain.
    pub held: Option<bool>,
}

impl TrackRecord {
    /// The promises come in the order made, and `facts` are by their keys.
    pub fn of(
        promises: &[Promise],
        facts: &HashMap<String, Fact>,
        period: Option<Period>,
        group_by: Option<String>,
    ) -> Self {
        let Cases { projects, totals, late, withdrawn, replaced } = Cases::of(promises, facts);
        let cl = usual_level(&projects);
        let scored: Vec<_> = projects.iter().copied().filter(|case| case.actual.is_some()).collect();
        let span = scored.first().zip(scored.last()).map_or(0, |(first, last)| (last.day - first.day).num_days());
        let period = period.unwrap_or(Period::suiting(span));
        let group = |case: &Case| case.promise.group.clone().unwrap_or_else(|| "(not given)".into());
        let mut groups =
            slices(if group_by.is_some() { &projects } else { &[] }, |case| fold(&group(case)).into_owned(), group);
        groups.sort_by_key(|group| std::cmp::Reverse(group.tally.open + group.tally.scored));
        groups.truncate(MAX_LISTED);
        let outcomes = |cases: &[Case]| cases.iter().map(|case| ScoredForecast::of(case, cl)).collect::<Vec<_>>();
        let mut certain_misses = outcomes(&projects);
        certain_misses.retain(|outcome| outcome.actual.is_none() && outcome.held.is_some());
        certain_misses.sort_by(|a, b| b.spent.total_cmp(&a.spent));
        let certain_miss_count = certain_misses.len();
        certain_misses.truncate(MAX_LISTED);
        Self {
            projects: Tally::of(&projects),
            late,
            withdrawn,
            replaced,
            retracted: promises.iter().filter(|promise| promise.is_retracted).count(),
            cl,
            drift: Drift::of(&projects, cl),
            team: Team::of(&scored),
            periods: latest(slices(&projects, |case| period.name(case.day), |case| period.name(case.day))),
            group_by,
            groups,
            versions: latest(slices(&projects, |case| case.promise.version, |case| case.promise.version.to_string())),
            certain_misses,
            certain_miss_count,
            totals: Tally::of(&totals),
            each_total: latest(outcomes(&totals)),
            points: spaced(scored.len(), MAX_POINTS).filter_map(|place| point(&scored[place], cl)).collect(),
        }
    }
}

impl ScoredForecast {
    fn of(case: &Case, cl: f64) -> Self {
        let interval = *case.usual(cl);
        Self {
            id: case.promise.id.clone(),
            estimate: case.promise.estimate,
            interval,
            spent: case.spent,
            actual: case.actual,
            held: case.actual.map(|actual| interval.holds(actual)).or(case.is_certain_miss(&interval).then_some(false)),
        }
    }
}

fn usual_level(cases: &[Case]) -> f64 {
    let (usual, mut counts) = (Confidence::USUAL.get(), BTreeMap::<_, usize>::new());
    cases
        .iter()
        .flat_map(|case| &case.promise.intervals)
        .for_each(|interval| *counts.entry(interval.cl.to_bits()).or_default() += 1);
    let commonest = counts.into_iter().max_by_key(|&(bits, count)| (count, bits == usual.to_bits()));
    commonest.map_or(usual, |(bits, _)| f64::from_bits(bits))
}

/// In the order of their keys.
fn slices<K: Ord>(cases: &[Case], key: impl Fn(&Case) -> K, name: impl Fn(&Case) -> String) -> Vec<Slice> {
    let mut sliced = BTreeMap::<_, Vec<_>>::new();
    cases.iter().for_each(|case| sliced.entry(key(case)).or_default().push(*case));
    sliced.values().map(|cases| Slice { name: name(&cases[0]), tally: Tally::of(cases) }).collect()
}

fn latest<T>(mut items: Vec<T>) -> Vec<T> {
    items.split_off(items.len().saturating_sub(MAX_LISTED))
}

fn point(case: &Case, cl: f64) -> Option<Point> {
    let interval = case.usual(cl);
    Some(Point {
        id: Some(case.promise.id.clone()),
        date: Some(case.day),
        actual: case.actual?,
        estimate: case.promise.estimate,
        lower: interval.lower,
        upper: Some(interval.upper).filter(|upper| upper.is_finite()),
    })
}
