//! What a model was trained on, how well it did on rows that it had not seen, and what it goes by.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Confidence, Distribution, Growth, Method, MethodSpec};
use crate::history::{History, Role, Value};
use crate::import::calendar_day;
use crate::stats::summary::{quantile, sorted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Report {
    /// How many projects it learned from.
    #[schema(example = 91)]
    pub rows: usize,
    /// When the first of them finished, where the history has dates.
    pub first_date: Option<NaiveDate>,
    pub last_date: Option<NaiveDate>,
    pub median_effort: f64,
    pub held_out: HeldOut,
    /// The features that move its estimates, strongest first.
    pub drivers: Vec<Driver>,
    /// How much releases grew, where the history has releases and both dates.
    pub release_growth: Option<Growth>,
    /// The parameters that were used, tuned ones included.
    #[schema(value_type = Object)]
    pub params: serde_json::Map<String, serde_json::Value>,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Driver {
    #[schema(example = "kloc")]
    pub feature: String,
    /// The factor by which it typically moves an estimate, up or down.
    #[schema(example = 2.4)]
    pub factor: f64,
    pub direction: Direction,
}

/// Which way a feature moves effort.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Direction {
    Rises,
    Falls,
    /// A category: the common values that go with most and least effort.
    Between {
        most: String,
        least: String,
    },
    Mixed,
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
    pub(super) fn of(trials: &[Trial]) -> Self {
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

impl Report {
    pub(super) fn new(history: &History, held_out: HeldOut, drivers: Vec<Driver>, method: Method) -> Self {
        let days = || {
            history
                .column_with(Role::Date)
                .into_iter()
                .flat_map(|column| history.values(column))
                .filter_map(Value::number)
        };
        Self {
            rows: history.projects.len(),
            first_date: days().reduce(f64::min).map(calendar_day),
            last_date: days().reduce(f64::max).map(calendar_day),
            median_effort: quantile(&sorted(history.projects.iter().map(|project| project.effort.get())), 0.5),
            held_out,
            drivers,
            release_growth: Growth::of(history),
            params: MethodSpec::from(method).params,
        }
    }
}
