//! How forecasts fared on projects that the model had not seen.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Confidence, Distribution};
use crate::stats::summary::{quantile, sorted};

/// No method learns from fewer.
pub const MIN_PROJECTS: usize = 8;

/// Results on projects that the answering part of the model had not seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HeldOut {
    /// How many projects were checked.
    pub count: usize,
    /// Whether each was forecast only from work that had finished before it, as new work is.
    #[serde(default)]
    pub in_time_order: bool,
    /// Empty if none could be checked.
    pub levels: Vec<HitRate>,
    /// Half of the estimates were within this factor of the actual effort.
    pub typical_miss: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HitRate {
    #[schema(example = 0.8)]
    pub cl: f64,
    /// The share of those projects whose interval held their effort.
    #[schema(example = 0.79)]
    pub hit: f64,
}

/// One held-out project's result.
pub struct Trial {
    held: [bool; Confidence::REPORTED.len()],
    miss: f64,
}

impl Trial {
    pub fn new(forecast: &dyn Distribution, effort: f64) -> Self {
        let held = Confidence::REPORTED.map(|level| forecast.interval(level).holds(effort));
        Self { held, miss: (forecast.median() / effort).ln().abs().min(f64::MAX) }
    }
}

impl HeldOut {
    pub fn of(trials: &[Trial]) -> Self {
        let count = trials.len();
        let rate = |index: usize| trials.iter().filter(|trial| trial.held[index]).count() as f64 / count as f64;
        let levels =
            Confidence::REPORTED.iter().enumerate().map(|(index, level)| HitRate { cl: level.get(), hit: rate(index) });
        let typical_miss = quantile(&sorted(trials.iter().map(|trial| trial.miss)), 0.5).exp();
        Self {
            count,
            in_time_order: false,
            levels: levels.filter(|_| count > 0).collect(),
            typical_miss: Some(typical_miss).filter(|miss| count > 0 && miss.is_finite()),
        }
    }
}
