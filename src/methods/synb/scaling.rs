//! Standardising a column of numbers: z = (g(x) − mean) / standard deviation.
//!
//! g(x) is x, or ln(max(x + shift, floor)). The less skewed is preferred, as in ATLM (Whigham, Owen and MacDonell, 2015),
//! unless the other follows log effort better by a likelihood ratio of e³. The shift is 0 for a positive column, and
//! otherwise the lower quartile of its positive values.

use serde::{Deserialize, Serialize};

use crate::stats::summary::{correlation, mean, quantile, skewness, sorted, variance};

/// A column with no more values than this is likely a rating or a code.
pub const FEW_VALUES: usize = 8;
/// How far past the history a score may lie, in standard deviations.
const MAX_EXTRAPOLATION: f64 = 15.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scale {
    /// The shift and the floor, if the column is logged.
    log: Option<(f64, f64)>,
    mean: f64,
    deviation: f64,
    /// The lowest and highest score in the history.
    pub range: (f64, f64),
    pub distinct: usize,
    /// The standard deviation of its log, if it is a rating: a few values, all positive. Otherwise 0.
    pub rating_spread: f64,
}

fn transform(log: Option<(f64, f64)>, value: f64) -> f64 {
    log.map_or(value, |(shift, floor)| (value + shift).max(floor).ln())
}

impl Scale {
    /// From each known value and its project's log effort. A column that never varies has no scale.
    pub fn fit(values: &[f64], log_efforts: &[f64], always_log: bool) -> Option<Self> {
        let mut distinct = sorted(values.iter().copied());
        distinct.dedup();
        let [min, .., max] = distinct[..] else { return None };
        let is_rating = min > 0.0 && distinct.len() <= FEW_VALUES;
        // The floor keeps a first zero from becoming minus infinity.
        let log = Some(if min > 0.0 {
            (0.0, min / if is_rating && !always_log { 2.0 } else { 100.0 })
        } else {
            let shift = quantile(&sorted(values.iter().copied().filter(|value| *value > 0.0)), 0.25);
            (shift, shift)
        });
        let logged: Vec<_> = values.iter().map(|&value| transform(log, value)).collect();
        let suits = || min >= 0.0 && distinct.len() > 2 && log_suits(values, &logged, log_efforts);
        let (log, values) = if always_log || suits() { (log, &logged[..]) } else { (None, values) };
        let (mean, deviation) = (mean(values.iter().copied()), variance(values).sqrt());
        let score = |value| (transform(log, value) - mean) / deviation;
        (deviation > 1e-12 * mean.abs()).then(|| Self {
            log,
            mean,
            deviation,
            range: (score(min), score(max)),
            distinct: distinct.len(),
            rating_spread: if is_rating { variance(&logged).sqrt() } else { 0.0 },
        })
    }

    #[inline]
    pub fn score(&self, value: f64) -> f64 {
        let score = (transform(self.log, value) - self.mean) / self.deviation;
        score.clamp(self.range.0 - MAX_EXTRAPOLATION, self.range.1 + MAX_EXTRAPOLATION)
    }

    /// The nearest score that the history reached.
    #[inline]
    pub fn within(&self, score: f64) -> f64 {
        score.clamp(self.range.0, self.range.1)
    }
}

fn log_suits(plain: &[f64], logged: &[f64], log_efforts: &[f64]) -> bool {
    let unexplained = |values| (1.0 - correlation(values, log_efforts).powi(2)).max(f64::EPSILON).ln();
    let log_ratio = plain.len() as f64 / 2.0 * (unexplained(plain) - unexplained(logged));
    log_ratio + 3f64.copysign(skewness(plain).abs() - skewness(logged).abs()) > 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// SciPy 1.17.1: `zscore(log([1, 2, 4, 8, 40]))[4]`.
    #[test]
    fn a_skewed_column_is_logged_and_standardised() {
        assert!(
            (Scale::fit(&[1.0, 2.0, 4.0, 8.0, 40.0], &[1.0; 5], false).unwrap().score(40.0) - 1.673_729_18).abs()
                < 1e-8
        );
    }
}
