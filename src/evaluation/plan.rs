//! What to evaluate, and how the history is split for it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::overruns;
use crate::error::{Code, Error};
use crate::history::{Role, TrainingSet, excerpt, fold};
use crate::methods::{Confidence, MIN_PROJECTS};
use crate::model::{Method, Recipe, is_learnable};
use crate::stats::splits::{Split, folds};

/// The levels of Song, Minku and Yao.
pub const PAPER_LEVELS: [f64; 12] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.6827, 0.7, 0.8, 0.9, 0.9545, 0.9973];
const MAX_METHODS: usize = 40;
const MAX_LEVELS: usize = 24;
/// Every forecast, and every split's list of rows, is held until the end.
const MAX_FORECASTS: usize = 2_000_000;
const MAX_SPLIT_ROWS: usize = 30_000_000;

/// How the history is split into rows to learn from and rows to test on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Scheme {
    /// Cut the history into ten parts by finish date, and forecast each of the last five from earlier work.
    Time {},
    /// Repeated k-fold validation.
    Cv {
        #[serde(default = "Scheme::usual_folds")]
        #[schema(minimum = 2, maximum = 1000)]
        folds: usize,
        #[serde(default = "Scheme::usual_repeats")]
        #[schema(minimum = 1, maximum = 100)]
        repeats: usize,
    },
    /// The projects with these ids, from all the others.
    Holdout { test: Vec<String> },
}

impl Scheme {
    pub fn usual_folds() -> usize {
        10
    }

    pub fn usual_repeats() -> usize {
        1
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// By default, in time order if the history has dates, and otherwise by ten folds.
    pub scheme: Option<Scheme>,
    /// At least one.
    pub methods: Vec<Method>,
    /// By default, the paper's.
    pub levels: Vec<f64>,
    pub seed: u64,
    /// What to break overruns down by. A stored plan is found by its text, which must stay the same without this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub group_by: Vec<String>,
}

/// The usual backtest of one model.
impl From<&Recipe> for Plan {
    fn from(Recipe { method, seed }: &Recipe) -> Self {
        Self { methods: vec![method.clone()], seed: *seed, ..Self::default() }
    }
}

impl Plan {
    pub(super) fn scheme(&self, history: &TrainingSet) -> Scheme {
        let usual = || {
            if history.splits_in_time_order().iter().any(|split| split.train.len() >= MIN_PROJECTS) {
                Scheme::Time {}
            } else {
                Scheme::Cv { folds: Scheme::usual_folds(), repeats: Scheme::usual_repeats() }
            }
        };
        self.scheme.clone().unwrap_or_else(usual)
    }

    pub(super) fn levels(&self) -> Vec<Confidence> {
        if self.levels.is_empty() { &PAPER_LEVELS[..] } else { &self.levels }
            .iter()
            .copied()
            .filter_map(Confidence::new)
            .collect()
    }

    /// Its splits, once it is sure that all of it can be run.
    pub fn check(&self, history: &TrainingSet) -> Result<Vec<Split>, Error> {
        let splits = self.splits(history).map_err(|why| Code::InvalidValue.because(why))?;
        overruns::check(&history.columns, &self.group_by).map(|()| splits)
    }

    /// The splits that can be learned from. The error says why the plan cannot be run.
    pub fn splits(&self, history: &TrainingSet) -> Result<Vec<Split>, String> {
        let rows = history.projects.len();
        if history.column_with(Role::Target).is_none() {
            return Err("the history logs no effort to evaluate; `effortcast schedule --backtest` checks its dates, and so does its model's report".into());
        }
        if !(1..=MAX_METHODS).contains(&self.methods.len()) {
            return Err(format!("`methods` must list 1 to {MAX_METHODS}"));
        }
        if self.levels.len() > MAX_LEVELS || self.levels.iter().any(|level| Confidence::new(*level).is_none()) {
            return Err(format!("`cl` must list at most {MAX_LEVELS} levels, each strictly between 0 and 1"));
        }
        let too_much = || {
            Err("that is past the limit of 2,000,000 forecasts or 30,000,000 training rows; ask for fewer methods, folds or repeats".into())
        };
        let mut splits = match self.scheme(history) {
            Scheme::Cv { folds: count @ 2..=1_000, repeats: repeats @ 1..=100 }
                if count * repeats * rows > MAX_SPLIT_ROWS =>
            {
                return too_much();
            }
            Scheme::Cv { folds: count @ 2..=1_000, repeats: repeats @ 1..=100 } => {
                folds(rows, count, repeats, self.seed)
            }
            Scheme::Cv { .. } => return Err("`folds` must be from 2 to 1000, and `repeats` from 1 to 100".into()),
            Scheme::Time {} if history.column_with(Role::Date).is_none() => {
                return Err(
                    "a backtest in time order needs a history with a `date` column; without one, use the scheme `cv`"
                        .into(),
                );
            }
            Scheme::Time {} => history.splits_in_time_order(),
            Scheme::Holdout { test } => vec![holdout(history, &test)?],
        };
        if splits.iter().map(|split| split.test.len()).sum::<usize>() * self.methods.len() > MAX_FORECASTS {
            return too_much();
        }
        splits.retain(|split| is_learnable(history, split));
        let largest = splits.iter().map(|split| split.train.len()).max().ok_or_else(|| {
            format!("the history is too short to tell: no test leaves {MIN_PROJECTS} projects, with efforts that differ, to learn from")
        })?;
        self.methods
            .iter()
            .try_for_each(|method| method.accepts(&history.columns, largest, true))
            .map_err(|why| why.to_string())?;
        Ok(splits)
    }
}

fn holdout(history: &TrainingSet, ids: &[String]) -> Result<Split, String> {
    let rows_by_id: HashMap<_, _> = history
        .projects
        .iter()
        .enumerate()
        .filter_map(|(row, project)| Some((fold(project.id.as_ref()?), row)))
        .collect();
    let mut is_test = vec![false; history.projects.len()];
    for id in ids {
        is_test[*rows_by_id
            .get(&fold(id))
            .ok_or_else(|| format!("`test` names `{}`, which is not the `id` of a project", excerpt(id)))?] = true;
    }
    let (test, train): (Vec<_>, _) = (0..is_test.len()).partition(|&row| is_test[row]);
    if test.is_empty() { Err("`test` must list the ids of projects".into()) } else { Ok(Split { run: 0, train, test }) }
}
