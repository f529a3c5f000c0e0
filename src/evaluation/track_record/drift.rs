//! Whether the latest work has gone otherwise than the model says, by more than chance.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cases::Case;
use crate::stats::significance::at_least;
use crate::stats::summary::{quantile, sorted};

const ENOUGH: usize = 10;
/// The latest third is judged, within these bounds.
const WINDOW: (usize, usize) = (20, 200);
/// Strict, since a record is looked at again and again.
const SIGNIFICANCE: f64 = 0.005;
/// Neighbouring work shares its luck, so on a long record a small gap is significant and yet no drift.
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
    /// The cases come in the order finished.
    pub(super) fn of(cases: &[Case], cl: f64) -> Self {
        let promised = cases.iter().filter_map(|case| Some((case, case.interval(cl)?)));
        let (scored, open): (Vec<_>, Vec<_>) = promised.partition(|(case, _)| case.actual.is_some());
        let latest = &scored[scored.len().saturating_sub((scored.len() / 3).clamp(WINDOW.0, WINDOW.1))..];
        let misses =
            latest.iter().filter(|(case, interval)| case.actual.is_some_and(|actual| !interval.holds(actual))).count();
        let ratios = sorted(latest.iter().filter_map(|(case, _)| case.ratio()));
        let (over, under) =
            (ratios.iter().filter(|ratio| **ratio > 1.0).count(), ratios.iter().filter(|ratio| **ratio < 1.0).count());
        let factor = if ratios.is_empty() { 1.0 } else { quantile(&ratios, 0.5) };
        let passed = open.iter().filter(|(case, interval)| case.is_certain_miss(interval)).count();

        let too_many = |seen: usize, count: usize, chance: f64| {
            at_least(seen, count, chance) < SIGNIFICANCE && seen as f64 > (chance + LEAST_SHORTFALL) * count as f64
        };
        let is_mostly_finished = open.len() as f64 <= MAX_OPEN_SHARE * (open.len() + scored.len()) as f64;
        let misses_too_often = too_many(misses, latest.len(), 1.0 - cl);
        let sign = match () {
            () if too_many(passed, open.len(), (1.0 - cl) / 2.0) => Sign::OpenWorkOverruns,
            () if latest.len() < ENOUGH => Sign::TooFewToTell,
            () if too_many(over, over + under, 0.5) && factor > LEAST_FACTOR => Sign::TakesMore,
            () if too_many(under, over + under, 0.5) && factor < LEAST_FACTOR.recip() && is_mostly_finished => {
                Sign::TakesLess
            }
            () if misses_too_often => Sign::TooManyMisses,
            () => Sign::None,
        };
        Self { drifted: !matches!(sign, Sign::TooFewToTell | Sign::None), sign, count: latest.len(), misses, factor }
    }
}
