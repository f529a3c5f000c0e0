//! Estimates that a team gives in two or three points.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A point of an estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EstimatePoint {
    Low,
    Likely,
    High,
}

impl EstimatePoint {
    /// From the lowest, each with the name that a team with no history gives it under.
    pub const NAMED: [(&str, Self); 3] =
        [("optimistic", Self::Low), ("likely", Self::Likely), ("pessimistic", Self::High)];

    /// One figure for the points that are given: PERT's (low + 4 likely + high) / 6, or the middle of the two ends.
    /// One end alone gives none.
    pub fn mean(point: impl Fn(Self) -> Option<f64>) -> Option<f64> {
        match [Self::Low, Self::Likely, Self::High].map(point) {
            [Some(low), Some(likely), Some(high)] => Some((low + 4.0 * likely + high) / 6.0),
            [Some(low), None, Some(high)] => Some(low.midpoint(high)),
            [_, likely, _] => likely,
        }
        .filter(|mean| *mean > 0.0)
    }
}
