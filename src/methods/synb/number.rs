//! How a column of numbers is put on a common scale.

use serde::{Deserialize, Serialize};

use crate::stats::summary::{correlation, mean, quantile, skewness, sorted, variance};

/// A column with no more values than this is likely a rating or a code.
pub const FEW_VALUES: usize = 8;
/// How far past the history a score may lie, in standard deviations.
const MAX_REACH: f64 = 15.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Transform {
    Plain,
    /// ln(max(x + shift, floor)): a first zero must not become minus infinity.
    Log {
        shift: f64,
        floor: f64,
    },
}

impl Transform {
    #[inline]
    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Plain => value,
            Self::Log { shift, floor } => (value + shift).max(floor).ln(),
        }
    }
}

/// Turns a column's values into z-scores, logged first where that suits them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scale {
    transform: Transform,
    mean: f64,
    deviation: f64,
    /// The lowest and highest score in the history.
    pub range: (f64, f64),
    pub distinct: usize,
    /// The deviation of its log, if it is a rating: a few values, all positive. Otherwise 0.
    pub rating_spread: f64,
}

impl Scale {
    /// From each known value and its project's log effort. A column that never varies has no scale.
    pub fn fit(values: &[f64], log_efforts: &[f64], always_log: bool) -> Option<Self> {
        let mut distinct = sorted(values.iter().copied());
        distinct.dedup();
        let [min, .., max] = distinct[..] else { return None };
        let log = if min > 0.0 {
            Transform::Log {
                shift: 0.0,
                floor: min / if distinct.len() < FEW_VALUES && !always_log { 2.0 } else { 100.0 },
            }
        } else {
            let shift = quantile(&sorted(values.iter().copied().filter(|value| *value > 0.0)), 0.25);
            Transform::Log { shift, floor: shift }
        };
        let transformed = |transform: Transform| values.iter().map(|&value| transform.apply(value)).collect::<Vec<_>>();
        let use_log =
            always_log || min >= 0.0 && distinct.len() > 2 && log_suits(values, &transformed(log), log_efforts);
        let transform = if use_log { log } else { Transform::Plain };
        let rating_spread =
            if min > 0.0 && distinct.len() <= FEW_VALUES { variance(&transformed(log)).sqrt() } else { 0.0 };
        let values = transformed(transform);
        let (deviation, mean) = (variance(&values).sqrt(), mean(values));
        let score = |value| (transform.apply(value) - mean) / deviation;
        (deviation > 1e-12 * mean.abs()).then(|| Self {
            transform,
            mean,
            deviation,
            range: (score(min), score(max)),
            distinct: distinct.len(),
            rating_spread,
        })
    }

    #[inline]
    pub fn score(&self, value: f64) -> f64 {
        ((self.transform.apply(value) - self.mean) / self.deviation)
            .clamp(self.range.0 - MAX_REACH, self.range.1 + MAX_REACH)
    }

    /// The nearest score that the history reached.
    #[inline]
    pub fn within(&self, score: f64) -> f64 {
        score.clamp(self.range.0, self.range.1)
    }
}

/// The less skewed form is preferred, unless the other follows effort clearly better.
fn log_suits(plain: &[f64], logged: &[f64], log_efforts: &[f64]) -> bool {
    const PREFERENCE_NATS: f64 = 3.0;
    let unexplained = |values| (1.0 - correlation(values, log_efforts).powi(2)).max(1e-12).ln();
    let evidence = plain.len() as f64 / 2.0 * (unexplained(plain) - unexplained(logged));
    let less_skewed = skewness(logged).abs() < skewness(plain).abs();
    evidence + if less_skewed { PREFERENCE_NATS } else { -PREFERENCE_NATS } > 0.0
}
