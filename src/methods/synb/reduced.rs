//! Reduced-feature models: a question that leaves features out is answered by a predictor that was fitted without
//! them. Filling them in would answer for one kind of project, where the question is about any.

use std::sync::Arc;
use std::time::Duration;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use serde::{Deserialize, Serialize};

use super::encoder::{FEWEST_TO_LEARN, shows_what_gaps_mean};
use super::predictor::Predictor;
use super::timeline::Timeline;
use super::{Depth, Fitting};
use crate::history::{Column, Description, History, Kind, Project, Role, Value};
use crate::methods::{MIN_PROJECTS, Progress};

/// A model keeps the latest projects that fit in both.
const MAX_KEPT_PROJECTS: usize = 100_000;
const MAX_KEPT_BYTES: usize = 32 << 20;
/// Past this, the predictors that were used longest ago are dropped.
const CACHE_BYTES: u64 = 64 << 20;
const IDLE_LIFETIME: Duration = Duration::from_secs(3_600);

#[derive(Debug, Serialize, Deserialize)]
pub struct ReducedModels {
    history: History,
    seed: u64,
    /// For each column.
    needs: Vec<Need>,
    /// By the columns that they lack.
    #[serde(skip, default = "empty_cache")]
    fitted: Cache<Vec<usize>, Arc<Predictor>>,
}

/// What a predictor that has a column must be told of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Need {
    Nothing,
    ValueOrBlank,
    /// The history does not show what a blank means, and no donor can fill one.
    Value,
}

impl Need {
    fn of(history: &History, position: usize) -> Self {
        let Column { kind, role, proportional, .. } = history.columns[position];
        let (projects, blanks) =
            (history.projects.len(), history.values(position).filter(|value| value.is_missing()).count());
        match kind {
            _ if !role.predicts() || blanks == projects => Self::Nothing,
            _ if proportional || role == Role::Estimate && blanks == 0 => Self::Value,
            // Labels' effects add up, so work with some labels shows much of what having none means.
            Kind::Labels if blanks < FEWEST_TO_LEARN => Self::Value,
            Kind::Text if !shows_what_gaps_mean(blanks, projects) => Self::Value,
            _ => Self::ValueOrBlank,
        }
    }
}

fn empty_cache() -> Cache<Vec<usize>, Arc<Predictor>> {
    let weigh = |_: &Vec<usize>, predictor: &Arc<Predictor>| predictor.size().min(CACHE_BYTES as usize) as u32;
    let cache = Cache::builder().weigher(weigh).max_capacity(CACHE_BYTES).time_to_idle(IDLE_LIFETIME);
    cache.eviction_policy(EvictionPolicy::lru()).build()
}

impl ReducedModels {
    pub fn of(history: &History, seed: u64) -> Self {
        let history = latest(history, seed);
        let needs = (0..history.columns.len()).map(|column| Need::of(&history, column)).collect();
        Self { history, seed, needs, fitted: empty_cache() }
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

    pub fn is_fitted(&self, lacking: &[usize]) -> bool {
        self.fitted.contains_key(lacking)
    }

    pub fn without(&self, lacking: &[usize]) -> Arc<Predictor> {
        // Callers share one fit. But a thread of rayon's takes up other work while it fits, and could wait for itself.
        if rayon::current_thread_index().is_none() {
            return self.fitted.get_with_by_ref(lacking, || self.fit(lacking));
        }
        self.fitted.get(lacking).unwrap_or_else(|| {
            let predictor = self.fit(lacking);
            self.fitted.insert(lacking.to_vec(), predictor.clone());
            predictor
        })
    }

    fn fit(&self, lacking: &[usize]) -> Arc<Predictor> {
        let mut history = self.history.clone();
        lacking.iter().for_each(|&column| history.columns[column].role = Role::Ignored);
        let fitting = Fitting { seed: self.seed, depth: Depth::Quick, with_trials: false };
        let fitted = Predictor::fit(&history, fitting, Progress::default().whole());
        Arc::new(fitted.expect("nobody else holds its progress, so it cannot be cancelled").0)
    }
}

/// In their own order, without their ids and names. Of a history with no dates, it is a random sample.
fn latest(history: &History, seed: u64) -> History {
    let size = |value: &Value| size_of::<Value>() + value.texts().iter().map(|text| text.len()).sum::<usize>();
    let (mut rows, mut bytes) = (Vec::new(), 0);
    for row in Timeline::of(history, seed).rows.into_iter().rev().take(MAX_KEPT_PROJECTS) {
        bytes += history.projects[row].values.iter().map(size).sum::<usize>();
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
    History { columns: history.columns.clone(), projects: projects.collect() }
}
