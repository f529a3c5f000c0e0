//! What a model was trained on, how well it did on rows that it had not seen, and what it goes by.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use super::{Growth, Method, MethodSpec, QuantityModel};
use crate::history::{Quantity, Role, TrainingSet, Value, calendar_day};
use crate::methods::HeldOut;
use crate::schedule::Overview;
use crate::schedule::backtest::Backtest;
use crate::stats::summary::{quantile, sorted};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Report {
    /// How many projects it learned from.
    #[schema(example = 91)]
    pub rows: usize,
    /// When the first of them finished, where the history has dates.
    pub first_date: Option<NaiveDate>,
    pub last_date: Option<NaiveDate>,
    /// Null if it learned no effort.
    pub median_effort: Option<f64>,
    /// Of effort or, if it learned none, of the dates of the team's next items.
    pub held_out: HeldOut,
    /// The features that move its estimates, strongest first.
    pub drivers: Vec<Driver>,
    /// How much releases grew, where the history has releases and both dates.
    pub release_growth: Option<Growth>,
    /// The parameters that were used, tuned ones included.
    #[schema(value_type = Object)]
    pub params: serde_json::Map<String, serde_json::Value>,
    /// What it can forecast beside its target, when a question asks with `also`.
    #[serde(default)]
    pub also: Vec<Quantity>,
    /// Set while the history is so short that answers lean on public histories, or on a borrowed model.
    #[serde(default)]
    pub prior: Option<PriorReport>,
    /// What dates are forecast from, and how that did on the team's own past.
    #[serde(default)]
    pub dates: Option<DatesReport>,
    /// Why it answers no questions about effort, if it does not.
    #[serde(default)]
    pub no_effort: Option<String>,
    /// The same, for dates.
    #[serde(default)]
    pub no_dates: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PriorReport {
    /// The name of the model that it borrows. Null if it leans on public histories.
    pub model: Option<String>,
    /// The features that both histories have.
    pub shared: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DatesReport {
    pub overview: Overview,
    pub backtest: Backtest,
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

impl Report {
    pub(super) fn new(history: &TrainingSet, held_out: HeldOut, drivers: Vec<Driver>, method: Method) -> Self {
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
            median_effort: Some(quantile(&sorted(history.projects.iter().map(|project| project.effort.get())), 0.5)),
            held_out,
            drivers,
            release_growth: Growth::of(history),
            params: MethodSpec::from(method).params,
            also: Quantity::VARIANTS.iter().copied().filter(|own| QuantityModel::is_learnable(*own, history)).collect(),
            prior: None,
            dates: None,
            no_effort: None,
            no_dates: None,
        }
    }
}
