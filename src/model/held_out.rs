//! The check in a model's report: models are fitted on parts of the history, and forecast the rest.

use rayon::prelude::*;

use super::{Model, Recipe};
use crate::history::{Description, TrainingSet};
use crate::methods::progress::{Cancelled, Subtask};
use crate::methods::{HeldOut, MIN_PROJECTS, Trial};
use crate::stats::random::spaced;
use crate::stats::splits::{Split, folds};

const FOLDS: usize = 5;
/// A check in time order learns from, and tests on, an even sample of at most so many projects at each step.
const MAX_TRAINING_ROWS: usize = 1_500;
const MAX_TEST_ROWS: usize = 1_000;

pub fn is_learnable(history: &TrainingSet, Split { train, test, .. }: &Split) -> bool {
    !test.is_empty() && train.len() >= MIN_PROJECTS && history.efforts_differ(train)
}

/// Those of a backtest. There are none if the history lacks dates, or is too short.
pub fn splits_in_time_order(history: &TrainingSet) -> Vec<Split> {
    let sample = |rows: Vec<usize>, most: usize| spaced(rows.len(), most).map(|place| rows[place]).collect();
    let splits = history.splits_in_time_order().into_iter().map(|Split { run, train, test }| Split {
        run,
        train: sample(train, MAX_TRAINING_ROWS),
        test: sample(test, MAX_TEST_ROWS),
    });
    splits.filter(|split| is_learnable(history, split)).collect()
}

pub fn cross_validate(history: &TrainingSet, recipe: &Recipe, share: Subtask) -> Result<HeldOut, Cancelled> {
    // The hit rate of so few would say nothing.
    let rows = Some(history.projects.len()).filter(|rows| *rows >= MIN_PROJECTS).unwrap_or(0);
    check(history, recipe, &folds(rows, FOLDS, 1, recipe.seed), share)
}

pub fn check(history: &TrainingSet, recipe: &Recipe, splits: &[Split], share: Subtask) -> Result<HeldOut, Cancelled> {
    let trials = splits.par_iter().with_max_len(1).map(|split| {
        let model = Model::fit_bare(&history.subset(&split.train), recipe, share.one_of(splits.len()))?;
        let tested: Vec<_> = split.test.iter().map(|&row| Description::from(&history.projects[row])).collect();
        let outcomes = model.forecast_all(&tested).into_iter().zip(&split.test);
        Ok(outcomes.map(|(forecast, &row)| Trial::new(&*forecast.effort, history.projects[row].effort.get())).collect())
    });
    let trials = trials.collect::<Result<Vec<Vec<_>>, _>>()?;
    Ok(HeldOut::of(&trials.into_iter().flatten().collect::<Vec<_>>()))
}
