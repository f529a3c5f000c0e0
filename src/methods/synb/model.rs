//! A predictor on all features, and reduced-feature models (Saar-Tsechansky and Provost, 2007): a question that lacks
//! features is answered by a predictor that was fitted without them. Filling them in would answer for one kind of
//! project, where the question is about any.

use std::sync::Arc;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use serde::{Deserialize, Serialize};

use super::timeline::Timeline;
use super::{Fitting, Predictor, Priors};
use crate::history::{Column, Description, Kind, Project, Role, TrainingSet, Value};
use crate::methods::{Cancelled, MIN_PROJECTS, Progress, Subtask, Trial};

/// A model keeps its latest projects up to this size, and caches reduced models up to twice that.
const MAX_KEPT_BYTES: usize = 32 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct SynbModel {
    priors: Priors,
    seed: u64,
    full: Arc<Predictor>,
    /// What reduced models are fitted on.
    history: TrainingSet,
    /// For each column.
    needs: Vec<Need>,
    /// By the columns that they lack.
    #[serde(skip, default = "empty_cache")]
    reduced: Cache<Vec<usize>, Arc<Predictor>>,
}

/// What a predictor that has a column must be told of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Need {
    Nothing,
    ValueOrBlank,
    /// The history does not show what a blank means, so a blank counts as unknown.
    Value,
}

impl Need {
    fn of(history: &TrainingSet, position: usize, priors: &Priors) -> Self {
        let Column { kind, role, .. } = history.columns[position];
        let projects = history.projects.len();
        let blanks = history.values(position).filter(|value| value.is_missing()).count();
        let shows_blanks = match (role, kind) {
            // Work with no estimate has a forecaster of its own.
            (Role::Estimate, _) => blanks > 0,
            // The effects of labels add up, so a few projects with none are enough.
            (_, Kind::Labels) => priors.shows_what_blanks_mean(blanks, blanks),
            _ => priors.shows_what_blanks_mean(blanks, projects),
        };
        match shows_blanks {
            _ if !role.predicts() || blanks == projects => Self::Nothing,
            true => Self::ValueOrBlank,
            false => Self::Value,
        }
    }
}

fn empty_cache() -> Cache<Vec<usize>, Arc<Predictor>> {
    let weigh = |_: &Vec<usize>, predictor: &Arc<Predictor>| predictor.bytes().min(MAX_KEPT_BYTES) as u32;
    let cache = Cache::builder().weigher(weigh).max_capacity(2 * MAX_KEPT_BYTES as u64);
    cache.eviction_policy(EvictionPolicy::lru()).build()
}

impl SynbModel {
    pub fn fit(history: &TrainingSet, fitting: Fitting, share: Subtask) -> Result<(Self, Vec<Trial>), Cancelled> {
        let (full, trials) = Predictor::fit(history, fitting, share)?;
        let (history, Fitting { priors, seed, .. }) = (latest(history, fitting.seed), fitting);
        let needs = (0..history.columns.len()).map(|column| Need::of(&history, column, priors)).collect();
        Ok((Self { priors: *priors, seed, full: Arc::new(full), history, needs, reduced: empty_cache() }, trials))
    }

    /// The columns that a predictor must do without, to answer for this project.
    pub fn lacking(&self, Description { values, unknown, .. }: &Description) -> Vec<usize> {
        let lacks = |&column: &usize| match self.needs[column] {
            Need::Nothing => false,
            Need::ValueOrBlank => values[column].is_missing() && unknown.binary_search(&column).is_ok(),
            Need::Value => values[column].is_missing(),
        };
        (0..self.needs.len()).filter(lacks).collect()
    }

    pub fn reads_blanks_of(&self, column: usize) -> bool {
        self.needs[column] != Need::Value
    }

    /// Those of the absent columns that a predictor would have to do without.
    pub(super) fn needed(&self, is_absent: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.needs.len()).filter(|&column| self.needs[column] != Need::Nothing && is_absent(column)).collect()
    }

    pub(super) fn columns(&self) -> &[Column] {
        &self.history.columns
    }

    pub fn is_fitted(&self, lacking: &[usize]) -> bool {
        lacking.is_empty() || self.reduced.contains_key(lacking)
    }

    /// The predictor that does without these columns. It is fitted now, unless it is cached.
    pub fn predictor(&self, lacking: &[usize]) -> Arc<Predictor> {
        if lacking.is_empty() {
            return self.full.clone();
        }
        self.reduced.get(lacking).unwrap_or_else(|| {
            let predictor = self.fit_without(lacking);
            self.reduced.insert(lacking.to_vec(), predictor.clone());
            predictor
        })
    }

    /// Caches the reduced model without these columns, with one fit for all who ask at once. Do not call it from parallel
    /// work: a thread takes up other parts of that work while it fits, and could wait for itself.
    pub fn prepare(&self, lacking: &[usize]) {
        if !lacking.is_empty() {
            self.reduced.get_with_by_ref(lacking, || self.fit_without(lacking));
        }
    }

    fn fit_without(&self, lacking: &[usize]) -> Arc<Predictor> {
        let mut history = self.history.clone();
        lacking.iter().for_each(|&column| history.columns[column].role = Role::Ignored);
        let fitting = Fitting { priors: &self.priors, seed: self.seed, with_trials: false };
        let fitted = Predictor::fit(&history, fitting, Progress::default().whole());
        Arc::new(fitted.expect("nobody else holds its progress, so it cannot be cancelled").0)
    }
}

/// The latest projects, in their own order, without their ids and names. With no dates, they are a random sample.
fn latest(history: &TrainingSet, seed: u64) -> TrainingSet {
    let size = |value: &Value| size_of::<Value>() + value.texts().iter().map(|text| text.len()).sum::<usize>();
    let (mut rows, mut bytes) = (Vec::new(), 0);
    for row in Timeline::of(history, seed).rows.into_iter().rev() {
        bytes += size_of::<Project>() + history.projects[row].values.iter().map(size).sum::<usize>();
        if bytes > MAX_KEPT_BYTES && rows.len() >= MIN_PROJECTS {
            break;
        }
        rows.push(row);
    }
    rows.sort_unstable();
    let kept =
        |(column, value): (&Column, &Value)| if column.role == Role::Ignored { Value::Missing } else { value.clone() };
    let projects = rows.into_iter().map(|row| {
        let Project { effort, values, .. } = &history.projects[row];
        Project { id: None, effort: *effort, values: history.columns.iter().zip(values).map(kept).collect() }
    });
    TrainingSet { columns: history.columns.clone(), projects: projects.collect() }
}
