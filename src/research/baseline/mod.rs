//! The methods that the two papers compare with. Each is a learner, alone or bagged, with a way to make an interval.

mod bdf;
mod data;
mod design;
mod intervals;
mod learner;
mod line;
mod mlp;
mod params;
mod svr;
mod tree;

use bdf::Bdf;
use data::Data;
use learner::{Fit, Inputs};
pub use params::BaselineParams;
use params::IntervalKind;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::history::{Column, Project, TrainingSet, Value};
use crate::methods::distribution::ByQuantiles;
use crate::methods::progress::{Cancelled, Subtask};
use crate::methods::{Caveat, MethodName};
use crate::stats::random::stream;
use crate::stats::splits::{Split, folds, pick};
use crate::stats::summary::mean;

const FOLDS: usize = 10;

#[derive(Debug, Serialize, Deserialize)]
pub struct BaselineModel {
    learned: Learned,
    spread: Spread,
}

#[derive(Debug, Serialize, Deserialize)]
struct Learned {
    inputs: Inputs,
    whole: Fit,
    /// If there are any, their mean is the estimate.
    bags: Vec<Bag>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Bag {
    /// A linear model has its own, so that a category which the bag lacks counts as unseen. Its slope would
    /// otherwise rest on the rows with a gap alone, and could be anything.
    inputs: Option<Inputs>,
    fit: Fit,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Spread {
    Native,
    Bootstrap,
    /// Past balanced relative errors, in order.
    Empirical(Vec<f64>),
    Bdf(Bdf),
}

impl BaselineModel {
    /// The parameters must be [settled](settle).
    pub fn fit(history: &TrainingSet, params: &BaselineParams, seed: u64, share: Subtask) -> Result<Self, Cancelled> {
        let (columns, projects) = (&history.columns, history.projects.iter().collect::<Vec<_>>());
        // A learner that can reproduce its training rows would show no error on them.
        let needs_folds = match params.interval() {
            IntervalKind::Empirical => !matches!(params.learner, MethodName::Rvm | MethodName::Atlm),
            kind => kind == IntervalKind::Bdf,
        };
        let splits = if needs_folds { folds(projects.len(), FOLDS, 1, seed) } else { Vec::new() };
        let share = share.one_of(1 + splits.len());
        let learned = Learned::fit(columns, &projects, params, seed, share)?;
        let held_out = splits.par_iter().map(|split| {
            let without = Learned::fit(columns, &pick(&history.projects, &split.train), params, seed, share)?;
            Ok(without.outcomes(&pick(&history.projects, &split.test)))
        });
        let held_out = held_out.collect::<Result<Vec<_>, _>>()?.concat();
        let spread = match params.interval() {
            IntervalKind::Native => Spread::Native,
            IntervalKind::Bootstrap => Spread::Bootstrap,
            IntervalKind::Empirical => Spread::Empirical(intervals::balanced_errors(&if needs_folds {
                held_out
            } else {
                learned.outcomes(&projects)
            })),
            IntervalKind::Bdf => Spread::Bdf(Bdf::fit(&held_out)),
        };
        Ok(Self { learned, spread })
    }

    /// The learner's own estimate, which may be negative, and the distribution about it.
    pub fn forecast(&self, values: &[Value], caveats: &mut Vec<Caveat>) -> (f64, ByQuantiles) {
        let estimate = self.learned.estimate(values);
        caveats.extend((estimate <= 0.0).then_some(Caveat::Negative));
        let effort = match &self.spread {
            Spread::Native => self.learned.whole.native(&self.learned.inputs.encode(values), estimate),
            Spread::Bootstrap => intervals::bootstrap(self.learned.votes(values)),
            Spread::Empirical(errors) => intervals::empirical(estimate, errors),
            Spread::Bdf(bdf) => {
                let (effort, is_in_scope) = bdf.forecast(estimate);
                caveats.extend((!is_in_scope).then_some(Caveat::OutOfScope));
                effort
            }
        };
        (estimate, effort)
    }

    pub fn log_estimate(&self, values: &[Value]) -> f64 {
        self.learned.estimate(values).max(self.learned.inputs.least_effort).ln()
    }
}

impl Learned {
    fn fit(
        columns: &[Column],
        projects: &[&Project],
        params: &BaselineParams,
        seed: u64,
        share: Subtask,
    ) -> Result<Self, Cancelled> {
        let inputs = Inputs::new(columns, projects, params);
        let (data, settings) = (inputs.data(projects), params.candidates().swap_remove(0));
        let bags = (0..params.bags()).into_par_iter().map(|index| {
            share.check()?;
            let mut random = stream(seed, index as u64);
            let rows: Vec<_> = (0..projects.len()).map(|_| random.random_range(0..projects.len())).collect();
            let drawn: Vec<_> = rows.iter().map(|&row| projects[row]).collect();
            let inputs = params.is_linear().then(|| Inputs::new(columns, &drawn, params));
            let shared = || Data {
                points: pick(&data.points, &rows).into_iter().cloned().collect(),
                efforts: rows.iter().map(|&row| data.efforts[row]).collect(),
            };
            let bag = inputs.as_ref().map_or_else(shared, |inputs| inputs.data(&drawn));
            Ok(Bag { fit: Fit::new(params.learner, &settings, &bag, &mut random), inputs })
        });
        let bags = bags.collect::<Result<_, _>>()?;
        let whole = Fit::new(params.learner, &settings, &data, &mut stream(seed, u64::MAX));
        share.finish()?;
        Ok(Self { inputs, whole, bags })
    }

    fn estimate(&self, values: &[Value]) -> f64 {
        if self.bags.is_empty() { self.whole.predict(&self.inputs.encode(values)) } else { mean(self.votes(values)) }
    }

    /// Each bag's estimate.
    fn votes(&self, values: &[Value]) -> impl Iterator<Item = f64> {
        let shared = self.inputs.encode(values);
        self.bags.iter().map(move |Bag { inputs, fit }| match inputs {
            Some(own) => fit.predict(&own.encode(values)),
            None => fit.predict(&shared),
        })
    }

    /// Each project's estimate and actual effort.
    fn outcomes(&self, projects: &[&Project]) -> Vec<(f64, f64)> {
        projects.iter().map(|project| (self.estimate(&project.values), project.effort.get())).collect()
    }
}

/// Chooses the settings that were left out, for the learner alone, as section 7.5 of the paper does.
pub fn settle(
    history: &TrainingSet,
    params: &BaselineParams,
    splits: &[Split],
    seed: u64,
    share: Subtask,
) -> Result<BaselineParams, Cancelled> {
    let candidates = params.candidates();
    let errors = splits.par_iter().filter(|_| candidates.len() > 1).map(|split| {
        let training = pick(&history.projects, &split.train);
        let inputs = Inputs::new(&history.columns, &training, params);
        let (data, test) = (inputs.data(&training), inputs.data(&pick(&history.projects, &split.test)));
        let errors = candidates.iter().map(|settings| {
            let fit = Fit::new(params.learner, settings, &data, &mut stream(seed, u64::MAX));
            share.one_of(splits.len() * candidates.len()).finish()?;
            Ok(test.points.iter().zip(&test.efforts).map(|(point, effort)| (fit.predict(point) - effort).abs()).sum())
        });
        errors.collect::<Result<Vec<f64>, _>>()
    });
    let errors = errors.collect::<Result<Vec<_>, _>>()?;
    let total = |candidate: usize| errors.iter().map(|of_split| of_split[candidate]).sum::<f64>();
    let best = (0..candidates.len()).min_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(0);
    Ok(params.with(&candidates[best]))
}
