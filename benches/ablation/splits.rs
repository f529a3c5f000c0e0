//! Histories, each cut into what a model learns from and what it is asked.

use anyhow::Result;
use effortcast::history::{Description, TrainingSet};
use effortcast::import::{self, Describer};
use effortcast::methods::synb::Priors;
use effortcast::methods::{Confidence, Progress};
use effortcast::model::{Model, Recipe, Sum};
use effortcast::stats::summary::mean;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Deserialize;

use crate::worlds::{RELEASE, World};

const LATER: usize = 600;

#[derive(Deserialize)]
pub struct RawSplit {
    pub scorecard: String,
    pub history: String,
    file: String,
    options: String,
    /// To learn from only the first so many of the file's projects.
    first: Option<usize>,
    questions: Vec<Question<IndexMap<String, String>>>,
}

/// One project, or the total of several.
#[derive(Deserialize)]
struct Question<P = Description> {
    projects: Vec<P>,
    effort: f64,
}

pub struct Split {
    past: TrainingSet,
    questions: Vec<Question>,
}

/// The splits of each history, by its name.
pub type Scorecard = IndexMap<String, Vec<Split>>;

impl RawSplit {
    pub fn read(&self) -> Result<Split> {
        let mut past =
            import::read(self.file.as_bytes(), &serde_html_form::from_str(&self.options)?)?.history.training_set();
        past.projects.truncate(self.first.unwrap_or(usize::MAX));
        let describer = Describer::new(&past.columns);
        let questions = self.questions.iter().map(|Question { projects, effort }| {
            let projects = projects.iter().map(|project| describer.read(project)).collect::<Result<_, _>>()?;
            Ok(Question { projects, effort: *effort })
        });
        Ok(Split { questions: questions.collect::<Result<_>>()?, past })
    }
}

impl Split {
    pub fn simulated(world: World, past: usize, seed: u64) -> Self {
        let trial = world.trial(past, LATER, seed);
        let questions = trial.later.chunks(if world == World::Releases { RELEASE } else { 1 }).map(|work| Question {
            projects: work.iter().map(|later| later.project.clone()).collect(),
            effort: work.iter().map(|later| later.effort).sum(),
        });
        Self { questions: questions.collect(), past: trial.history }
    }

    /// Winkler's score of each question's 80% interval.
    fn scores(&self, priors: Priors) -> Vec<f64> {
        let recipe = Recipe { method: priors.into(), seed: 1 };
        let model = Model::fit_bare(&self.past, &recipe, Progress::default().whole()).expect("nothing cancels it");
        let scores = self.questions.iter().map(|question| {
            let forecasts = model.forecast_all(&question.projects);
            let total = Sum::of(&forecasts).expect("the default method gives totals").total();
            total.interval(Confidence::USUAL).score(question.effort)
        });
        scores.collect()
    }
}

/// The mean score of each history.
pub fn scores(scorecard: &Scorecard, priors: Priors) -> Vec<f64> {
    let of_history =
        |splits: &Vec<Split>| mean(splits.par_iter().flat_map(|split| split.scores(priors)).collect::<Vec<_>>());
    scorecard.values().map(of_history).collect()
}
