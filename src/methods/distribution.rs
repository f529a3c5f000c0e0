//! What a model answers with. Medians, intervals and odds are questions put to one distribution,
//! so they cannot disagree. `docs/methods.md` lists the laws that each obeys.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};
use utoipa::ToSchema;

use crate::stats::logistic;
use crate::stats::summary::{quantile, weighted_mean};

/// Efforts that differ by a smaller share are one effort, which arithmetic has rounded in two ways.
pub const ROUNDING: f64 = 1e-9;

/// A probability strictly between 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Confidence(f64);

impl Confidence {
    pub const USUAL: Self = Self(0.8);
    /// The levels at which a model reports how often it was right.
    pub const REPORTED: [Self; 4] = [Self(0.5), Self(0.8), Self(0.9), Self(0.95)];

    pub fn new(level: f64) -> Option<Self> {
        (level > 0.0 && level < 1.0).then_some(Self(level))
    }

    pub fn get(self) -> f64 {
        self.0
    }
}

/// A range that the effort is as likely to pass as to fall short of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Interval {
    /// How often the effort lies within it.
    #[schema(example = 0.8)]
    pub cl: f64,
    #[schema(example = 131.0)]
    pub lower: f64,
    /// Null if it has no bound, which only `bdf` intervals can lack. A `scope_error` warning then says so.
    #[schema(example = 351.7, value_type = Option<f64>, required)]
    #[serde(deserialize_with = "null_as_infinite")]
    pub upper: f64,
}

/// JSON has no infinity, and writes it as null.
pub fn null_as_infinite<'de, D: serde::Deserializer<'de>>(bound: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(bound)?.unwrap_or(f64::INFINITY))
}

impl Interval {
    /// Winkler's score on log effort: the width, plus a charge for a miss. Lower is better.
    pub fn score(&self, effort: f64) -> f64 {
        let miss = (self.lower / effort).ln().max((effort / self.upper).ln()).max(0.0);
        if self.lower > 0.0 { (self.upper / self.lower).ln() + 2.0 / (1.0 - self.cl) * miss } else { f64::INFINITY }
    }

    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self { lower: change(self.lower), upper: change(self.upper), ..self }
    }

    /// The least interval that covers both.
    pub fn union(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.max(other.upper), ..self }
    }

    pub fn holds(&self, effort: f64) -> bool {
        (self.lower..=self.upper).contains(&effort)
    }
}

/// A distribution of effort. It may have point masses.
pub trait Distribution: Send + Sync {
    /// The effort that is not passed with this probability. It is never negative, and is finite up to the median.
    fn quantile(&self, probability: f64) -> f64;

    /// The probability of this effort or less.
    fn probability(&self, effort: f64) -> f64;

    /// The mean. These add up; medians do not.
    fn expected(&self) -> f64 {
        let (limit, mut last) = (self.mean_limit(), 0.0);
        mean_over_quantiles(|_, probability| {
            // Where there is no upper bound, the last finite quantile stands for the rest.
            last = Some(self.quantile(probability.min(limit))).filter(|effort| effort.is_finite()).unwrap_or(last);
            last
        })
    }

    /// Efforts above the quantile at this probability count in the mean as that quantile. It is below 1 where the
    /// tail is so heavy that the plain mean may be infinite.
    fn mean_limit(&self) -> f64 {
        1.0
    }

    /// The one effort, if there is such, that has a probability of its own.
    fn point_mass(&self) -> Option<PointMass> {
        None
    }

    fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    fn interval(&self, level: Confidence) -> Interval {
        let tail = ((1.0 - level.0) / 2.0).max(f64::EPSILON);
        Interval { cl: level.0, lower: self.quantile(tail), upper: self.quantile(1.0 - tail) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointMass {
    pub effort: f64,
    pub probability: f64,
}

impl PointMass {
    pub fn is_at(self, effort: f64) -> bool {
        (effort - self.effort).abs() <= ROUNDING * self.effort
    }
}

/// ∫ q(p) dp, by the trapezoid rule in log odds, which reaches far into the tails with few steps.
/// `quantile` gets each step's log odds and probability, from the lowest.
pub fn mean_over_quantiles(mut quantile: impl FnMut(f64, f64) -> f64) -> f64 {
    static STEPS: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
        (-28..=44).map(|step| f64::from(step) / 4.0).map(|log_odds| (log_odds, logistic(log_odds))).collect()
    });
    weighted_mean(STEPS.iter().map(|&(log_odds, p)| (quantile(log_odds, p), p * (1.0 - p))))
}

/// A Gaussian whose part below zero is put at zero (Song, Minku and Yao, Eq. 7).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClippedNormal {
    pub mean: f64,
    pub deviation: f64,
}

impl Distribution for ClippedNormal {
    fn quantile(&self, probability: f64) -> f64 {
        (self.mean + self.deviation * Normal::standard().inverse_cdf(probability)).max(0.0)
    }

    fn probability(&self, effort: f64) -> f64 {
        if effort < 0.0 { 0.0 } else { Normal::standard().cdf((effort - self.mean) / self.deviation) }
    }

    fn expected(&self) -> f64 {
        let (normal, margin) = (Normal::standard(), self.mean / self.deviation);
        (self.mean * normal.cdf(margin) + self.deviation * normal.pdf(margin)).max(0.0)
    }
}

/// A distribution known by its quantile function. What lies below zero is put at zero.
pub struct ByQuantiles(Box<dyn Fn(f64) -> f64 + Send + Sync>);

impl ByQuantiles {
    pub fn new(quantile: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self(Box::new(quantile))
    }
}

impl Distribution for ByQuantiles {
    fn quantile(&self, probability: f64) -> f64 {
        self.0(probability).max(0.0)
    }

    fn probability(&self, effort: f64) -> f64 {
        (1..=40)
            .map(|power| 0.5f64.powi(power))
            .fold(0.0, |low, step| if self.quantile(low + step) <= effort { low + step } else { low })
    }

    fn mean_limit(&self) -> f64 {
        0.99
    }
}

/// A distribution known by its draws.
#[derive(Clone, Debug)]
pub struct Simulated {
    pub sorted_draws: Vec<f64>,
    pub expected: f64,
}

impl Distribution for Simulated {
    fn quantile(&self, probability: f64) -> f64 {
        // Between two draws that have no bound there is no number.
        Some(quantile(&self.sorted_draws, probability)).filter(|effort| !effort.is_nan()).unwrap_or(f64::INFINITY)
    }

    fn probability(&self, effort: f64) -> f64 {
        let draws = &self.sorted_draws;
        match draws.partition_point(|&draw| draw <= effort * (1.0 + ROUNDING)) {
            0 => 0.0,
            above if above == draws.len() => 1.0,
            above => {
                let within = (effort - draws[above - 1]).max(0.0) / (draws[above] - draws[above - 1]);
                ((above - 1) as f64 + within) / (draws.len() - 1) as f64
            }
        }
    }

    fn expected(&self) -> f64 {
        self.expected
    }
}
