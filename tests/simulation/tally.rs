//! Counts how forecasts fared.

use std::sync::Arc;

use effortcast::history::TrainingSet;
use effortcast::methods::{Confidence, Distribution, Progress};
use effortcast::model::{Method, Model, Recipe};
use rayon::prelude::*;

use crate::worlds::{Later, World};

pub fn method(name: &str, params: serde_json::Value) -> Method {
    serde_json::from_value(serde_json::json!({"method": name, "params": params})).unwrap()
}

pub fn fit(history: &TrainingSet) -> Model {
    Model::fit(history, &Recipe::default(), &Progress::default()).unwrap().model
}

/// A model for each of several teams of a world, with the work that came after its history.
pub fn teams(world: World, past: usize, later: usize, count: u64) -> Vec<(Model, Vec<Later>)> {
    (0..count)
        .into_par_iter()
        .map(|seed| world.trial(past, later, seed))
        .map(|trial| (fit(&trial.history), trial.later))
        .collect()
}

/// Means over forecasts. All but the last two are of the 80% interval.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub under: f64,
    pub over: f64,
    /// In log effort.
    pub width: f64,
    pub held_at_95: f64,
    pub expected_over_actual: f64,
}

impl Tally {
    pub fn of(results: impl IntoIterator<Item = (Arc<dyn Distribution>, f64)>) -> Self {
        let results: Vec<_> = results.into_iter().collect();
        assert!(results.len() >= 30, "too few to judge by");
        let mean = |of: &dyn Fn(&dyn Distribution, f64) -> f64| {
            results.iter().map(|(forecast, effort)| of(&**forecast, *effort)).sum::<f64>() / results.len() as f64
        };
        Self {
            under: mean(&|forecast, effort| f64::from(effort < forecast.quantile(0.1))),
            over: mean(&|forecast, effort| f64::from(effort > forecast.quantile(0.9))),
            width: mean(&|forecast, _| (forecast.quantile(0.9) / forecast.quantile(0.1)).ln()),
            held_at_95: mean(&|forecast, effort| f64::from(forecast.interval(Confidence::REPORTED[3]).holds(effort))),
            expected_over_actual: mean(&|forecast, _| forecast.expected()) / mean(&|_, effort| effort),
        }
    }

    /// Of each project of one kind, or of every project if `kind` is empty.
    pub fn of_kind(teams: &[(Model, Vec<Later>)], kind: &str) -> Self {
        Self::of(teams.iter().flat_map(|(model, later)| {
            let of_kind = later.iter().filter(|later| kind.is_empty() || later.kind == kind);
            of_kind.map(|later| (model.forecast(&later.project).effort, later.effort))
        }))
    }

    /// Checks coverage from both sides, and each tail.
    #[track_caller]
    pub fn holds(self, within: f64) -> Self {
        assert!((self.under + self.over - 0.2).abs() <= within, "the 80% intervals are off: {self:?}");
        assert!((self.under - 0.1).abs() <= within && (self.over - 0.1).abs() <= within, "one side is off: {self:?}");
        assert!(self.held_at_95 >= 0.95 - within, "the 95% intervals are short: {self:?}");
        self
    }

    /// Checks the width against that of one who knows the truth, where the noise is normal with this deviation.
    #[track_caller]
    pub fn is_narrow(self, noise: f64, at_most: f64) -> Self {
        assert!(self.width <= at_most * 2.0 * 1.2816 * noise, "too wide: {self:?}");
        self
    }
}
