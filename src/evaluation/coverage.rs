//! Whether ranges held as often as they promised. A check has three outcomes: it held, it failed, or there is too
//! little to tell.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::stats::significance::at_least;

/// Ranges fail, or are too wide, only on a result that chance would give less often than this,
const SURPRISING: f64 = 0.025;
/// and that is off by more than this share of the misses that they allow: five points at the 80% level.
const TOLERANCE: f64 = 0.25;
/// They have held once a rate this far short is ruled out: 65% at the 80% level, and never more than those 15 points.
const RULED_OUT: (f64, f64) = (0.75, 0.15);
const SIGNIFICANCE: f64 = 0.05;
/// Errors of neighbouring work are correlated, so a shorter run of hits shows less than the test supposes.
const MIN_TO_HOLD: usize = 15;

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// They failed.
    TooNarrow,
    TooFewToTell,
    /// They held, and could have been narrower.
    TooWide,
    /// They held.
    Honest,
}

impl Fit {
    /// From the share of so many ranges that held, by exact binomial tests.
    pub fn of(hit: f64, count: usize, level: f64) -> Self {
        let (hits, allowed) = ((hit * count as f64).round() as usize, 1.0 - level);
        let too_short = (level - (RULED_OUT.0 * allowed).min(RULED_OUT.1)).max(0.0);
        match () {
            () if hit < level - TOLERANCE * allowed && 1.0 - at_least(hits + 1, count, level) < SURPRISING => {
                Self::TooNarrow
            }
            () if count < MIN_TO_HOLD || at_least(hits, count, too_short) >= SIGNIFICANCE => Self::TooFewToTell,
            () if hit > level + TOLERANCE * allowed && at_least(hits, count, level) < SURPRISING => Self::TooWide,
            () => Self::Honest,
        }
    }

    pub fn has_held(self) -> bool {
        self >= Self::TooWide
    }
}

#[cfg(test)]
mod tests {
    use super::Fit::{self, *};

    #[test]
    fn a_check_holds_or_fails_only_on_evidence() {
        let cases = [
            (0, 0, TooFewToTell),
            (0, 5, TooNarrow),
            (4, 5, TooFewToTell),
            (6, 10, TooFewToTell),
            (12, 12, TooFewToTell),
            (12, 15, TooFewToTell),
            (8, 25, TooNarrow),
            (50, 62, Honest),
            (650, 1_000, TooNarrow),
            (780, 1_000, Honest),
            (950, 1_000, TooWide),
        ];
        for (hits, count, fit) in cases {
            assert_eq!(Fit::of(hits as f64 / count.max(1) as f64, count, 0.8), fit, "{hits} of {count}");
        }
    }
}
