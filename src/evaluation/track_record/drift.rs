//! Whether the latest work has gone otherwise than the model says, by more than chance.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cases::Case;
use crate::history::day_of;
use crate::stats::significance::at_least;
use crate::stats::summary::{mean, quantile, sorted};

/// With fewer, to have seen no drift says nothing.
const ENOUGH: usize = 10;
/// The latest third is judged, within these bounds.
const WINDOW: (usize, usize) = (20, 200);
/// Strict, since a record is looked at again and again.
const SIGNIFICANCE: f64 = 0.005;
/// Errors of neighbouring work are correlated, so on a long record a small gap is significant and yet no drift.
const LEAST_SHORTFALL: f64 = 0.1;
const LEAST_FACTOR: f64 = 1.25;
/// With more of the work open, what has finished is the short work, and underruns are to be expected.
const MAX_OPEN_SHARE: f64 = 0.25;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Drift {
    pub drifted: bool,
    pub sign: Sign,
    /// How many of the latest scored projects were judged.
    pub count: usize,
    /// How many of them fell outside their range.
    pub misses: usize,
    /// The median of their actual over their estimate.
    pub factor: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    TooFewToTell,
    None,
    TakesMore,
    TakesLess,
    TooManyMisses,
    /// Too much open work has passed its upper bound already.
    OpenWorkOverruns,
}

impl Drift {
    /// The cases come in the order finished. Each is judged at the level `cl`, or else at its own.
    pub(super) fn of(cases: &[Case], cl: f64) -> Self {
        let (scored, open): (Vec<&Case>, Vec<_>) = cases.iter().partition(|case| case.actual.is_some());
        let latest = &scored[scored.len().saturating_sub((scored.len() / 3).clamp(WINDOW.0, WINDOW.1))..];
        let misses =
            latest.iter().filter(|case| case.actual.is_some_and(|actual| !case.usual(cl).holds(actual))).count();
        let due = mean(latest.iter().map(|case| 1.0 - case.usual(cl).cl));
        let ratios = sorted(latest.iter().filter_map(|case| case.ratio()));
        let (over, under) =
            (ratios.iter().filter(|ratio| **ratio > 1.0).count(), ratios.iter().filter(|ratio| **ratio < 1.0).count());
        let factor = if ratios.is_empty() { 1.0 } else { quantile(&ratios, 0.5) };
        let is_mostly_finished = open.len() as f64 <= MAX_OPEN_SHARE * cases.len() as f64;
        let sign = match () {
            () if too_many(over, over + under, 0.5) && factor > LEAST_FACTOR => Sign::TakesMore,
            () if open_work_overruns(cases, cl) => Sign::OpenWorkOverruns,
            () if too_many(under, over + under, 0.5) && factor < LEAST_FACTOR.recip() && is_mostly_finished => {
                Sign::TakesLess
            }
            () if too_many(misses, latest.len(), due) => Sign::TooManyMisses,
            () if latest.len() < ENOUGH => Sign::TooFewToTell,
            () => Sign::None,
        };
        Self { drifted: !matches!(sign, Sign::TooFewToTell | Sign::None), sign, count: latest.len(), misses, factor }
    }
}

fn too_many(seen: usize, count: usize, chance: f64) -> bool {
    at_least(seen, count, chance) < SIGNIFICANCE && seen as f64 > (chance + LEAST_SHORTFALL) * count as f64
}

/// What stays open is the long work, so it is judged together with all that has been forecast since the oldest of it.
fn open_work_overruns(cases: &[Case], cl: f64) -> bool {
    let oldest = cases.iter().filter(|case| case.actual.is_none()).map(|case| day_of(case.promise.made_at)).min();
    let cohort: Vec<_> =
        cases.iter().filter(|case| oldest.is_some_and(|oldest| day_of(case.promise.made_at) >= oldest)).collect();
    let passed = cohort.iter().filter(|case| case.spent > case.usual(cl).upper).count();
    let still_open = cohort.iter().filter(|case| case.is_certain_miss(case.usual(cl))).count();
    2 * still_open >= passed
        && too_many(passed, cohort.len(), mean(cohort.iter().map(|case| (1.0 - case.usual(cl).cl) / 2.0)))
}
