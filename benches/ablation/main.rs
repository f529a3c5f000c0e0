//! Leaves out one stage of the default method at a time, and prints how much worse each score gets. `ablation.py`
//! runs this, and gives it the splits of the public histories on standard input.

#[allow(dead_code)]
#[path = "../tests/simulation/worlds.rs"]
mod worlds;

use std::io::{read_to_string, stdin};

use anyhow::Result;
use effortcast::history::{Description, TrainingSet};
use effortcast::import::{self, Describer};
use effortcast::methods::synb::{Priors, Stage};
use effortcast::methods::{Confidence, Progress};
use effortcast::model::{Model, Recipe, Sum};
use effortcast::stats::summary::mean;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Deserialize;
use strum::VariantArray;
use worlds::{RELEASE, WORLDS, World};

/// The sizes of the simulated histories, each with its number of teams.
const SIMULATED: [(usize, u64); 2] = [(100, 4), (600, 2)];
const LATER: usize = 600;

#[derive(Deserialize)]
struct RawSplit {
    scorecard: String,
    history: String,
    file: String,
    options: String,
    questions: Vec<Question<IndexMap<String, String>>>,
}

/// One project, or the total of several.
#[derive(Deserialize)]
struct Question<P = Description> {
    projects: Vec<P>,
    effort: f64,
}

struct Split {
    past: TrainingSet,
    questions: Vec<Question>,
}

/// The splits of each history, by its name.
type Scorecard = IndexMap<String, Vec<Split>>;

impl RawSplit {
    fn read(&self) -> Result<Split> {
        let past =
            import::read(self.file.as_bytes(), &serde_html_form::from_str(&self.options)?)?.history.training_set();
        let describer = Describer::new(&past.columns);
        let questions = self.questions.iter().map(|Question { projects, effort }| {
            let projects = projects.iter().map(|project| describer.read(project)).collect::<Result<_, _>>()?;
            Ok(Question { projects, effort: *effort })
        });
        Ok(Split { questions: questions.collect::<Result<_>>()?, past })
    }
}

impl Split {
    fn simulated(world: World, past: usize, seed: u64) -> Self {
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

/// Each history counts equally.
fn score(scorecard: &Scorecard, priors: Priors) -> f64 {
    let of_history =
        |splits: &Vec<Split>| mean(splits.par_iter().flat_map(|split| split.scores(priors)).collect::<Vec<_>>());
    mean(scorecard.values().map(of_history))
}

fn simulated(world: World) -> Scorecard {
    let teams = |(past, teams)| (0..teams).map(|seed| Split::simulated(world, past, seed)).collect();
    SIMULATED.into_iter().map(|size| (size.0.to_string(), teams(size))).collect()
}

fn main() -> Result<()> {
    let mut real = IndexMap::<String, Scorecard>::new();
    for raw in serde_json::from_str::<Vec<RawSplit>>(&read_to_string(stdin())?)? {
        let split = raw.read()?;
        real.entry(raw.scorecard).or_default().entry(raw.history).or_default().push(split);
    }
    let worlds = WORLDS.map(simulated);
    let scores = |priors| Vec::from_iter(real.values().chain(&worlds).map(|scorecard| score(scorecard, priors)));
    let cells = |values: &[f64], show: fn(&f64) -> String| Vec::from_iter(values.iter().map(show)).join(" | ");

    let whole = scores(Priors::default());
    let names = Vec::from_iter(real.keys().map(String::as_str)).join(" | ");
    println!("| left out | {names} | the simulated team that loses most |\n{}|", "| --- ".repeat(real.len() + 2));
    println!("| nothing | {} | |", cells(&whole[..real.len()], |score| format!("{score:.3}")));
    for &stage in Stage::VARIANTS {
        let without = scores(Priors::default().without(stage));
        let losses = Vec::from_iter(without.iter().zip(&whole).map(|(without, whole)| 100.0 * (without / whole - 1.0)));
        let (on_real, on_simulated) = losses.split_at(real.len());
        let (world, most) =
            WORLDS.iter().zip(on_simulated).max_by(|a, b| a.1.total_cmp(b.1)).expect("there are worlds");
        println!("| {stage} | {} | {world:?} {most:+.1}% |", cells(on_real, |loss| format!("{loss:+.1}%")));
    }
    Ok(())
}
