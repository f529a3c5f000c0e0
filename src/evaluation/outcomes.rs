//! Forecasts of the test rows, beside what they really took.

use rayon::prelude::*;

use crate::history::{Column, Description, TrainingSet};
use crate::methods::{ByQuantiles, Cancelled, Confidence, Distribution, Interval, MIN_PROJECTS, Subtask};
use crate::model::{Model, Recipe};
use crate::stats::splits::Split;
use crate::stats::summary::{quantile, sorted};

/// A total is of this many neighbouring projects, or of as many as a split tests.
const RELEASE: usize = 40;
/// A split holds a copy of its rows while it is fitted, so those of a long history take turns.
const MAX_ROWS_AT_ONCE: usize = 500_000;

pub struct Outcome {
    pub row: usize,
    pub run: usize,
    pub actual: f64,
    /// The learner's own, which may be negative.
    pub estimate: f64,
    pub usual: Interval,
    pub intervals: Box<[Interval]>,
}

impl Outcome {
    pub fn miss(&self) -> f64 {
        (self.actual - self.estimate).abs()
    }

    fn new(
        history: &TrainingSet,
        row: usize,
        run: usize,
        estimate: f64,
        effort: &dyn Distribution,
        levels: &[Confidence],
    ) -> Self {
        let intervals = levels.iter().map(|level| effort.interval(*level)).collect();
        Self {
            row,
            run,
            actual: history.projects[row].effort.get(),
            estimate,
            usual: effort.interval(Confidence::USUAL),
            intervals,
        }
    }
}

pub struct TotalOutcome {
    pub size: usize,
    pub actual: f64,
    pub estimate: f64,
    pub usual: Interval,
    /// The team's estimates added up, if every project has one.
    pub team: Option<f64>,
    /// The mean of past efforts, times the size.
    pub no_model: f64,
}

#[derive(Default)]
pub struct Outcomes {
    /// In the order of the splits.
    pub items: Vec<Outcome>,
    pub totals: Vec<TotalOutcome>,
}

/// What a model must beat to be worth having.
#[derive(Clone, Copy)]
pub enum Yardstick {
    NoModel,
    Team,
}

impl Outcomes {
    pub fn of_method(
        history: &TrainingSet,
        splits: &[Split],
        recipe: &Recipe,
        levels: &[Confidence],
        with_totals: bool,
        share: Subtask,
    ) -> Result<Self, Cancelled> {
        let of_split = |split: &Split| {
            let model = Model::fit_bare(&history.subset(&split.train), recipe, share.one_of(splits.len()))?;
            let tested: Vec<_> = split.test.iter().map(|&row| Description::from(&history.projects[row])).collect();
            let items = model.forecast_all(&tested).into_par_iter().zip(&split.test).map(|(forecast, &row)| {
                Outcome::new(history, row, split.run, forecast.point, &*forecast.effort, levels)
            });
            let releases =
                split.test.chunks_exact(split.test.len().clamp(2, RELEASE)).filter(|_| with_totals && split.run == 0);
            let no_model = split.train.iter().map(|&row| history.projects[row].effort.get()).sum::<f64>()
                / split.train.len() as f64;
            let totals =
                releases.map_while(|rows| share.check().ok().and_then(|()| total(history, &model, rows, no_model)));
            Ok(Self { items: items.collect(), totals: totals.collect() })
        };
        let mut all = Self::default();
        for at_once in splits.chunks(MAX_ROWS_AT_ONCE.div_ceil(history.projects.len().max(1))) {
            for Self { items, totals } in at_once.par_iter().map(of_split).collect::<Result<Vec<_>, _>>()? {
                all.items.extend(items);
                all.totals.extend(totals);
            }
        }
        share.check().map(|()| all)
    }

    /// Each is a starting point times the spread of past efforts over theirs.
    pub fn of_yardstick(history: &TrainingSet, splits: &[Split], yardstick: Yardstick, levels: &[Confidence]) -> Self {
        let start = |row: usize| match yardstick {
            Yardstick::NoModel => Some(1.0),
            Yardstick::Team => team_estimate(history, row),
        };
        let items = splits.par_iter().flat_map_iter(|split| {
            let ratios: std::sync::Arc<[f64]> =
                sorted(split.train.iter().filter_map(|&row| Some(history.projects[row].effort.get() / start(row)?)))
                    .into();
            split.test.iter().filter_map(move |&row| {
                let (start, ratios) = (start(row).filter(|_| ratios.len() >= MIN_PROJECTS)?, ratios.clone());
                let effort = ByQuantiles::new(move |probability| start * quantile(&ratios, probability));
                let estimate = if matches!(yardstick, Yardstick::Team) { start } else { effort.median() };
                Some(Outcome::new(history, row, split.run, estimate, &effort, levels))
            })
        });
        Self { items: items.collect(), totals: Vec::new() }
    }

    pub fn runs(&self) -> impl Iterator<Item = &[Outcome]> {
        self.items.chunk_by(|a, b| a.run == b.run)
    }

    /// For each project, the mean of a loss over its forecasts. Repeats are not further evidence.
    pub fn by_project(&self, loss: impl Fn(&Outcome) -> f64) -> std::collections::BTreeMap<usize, f64> {
        let mut sums = std::collections::BTreeMap::<_, (f64, f64)>::new();
        for outcome in &self.items {
            let (sum, count) = sums.entry(outcome.row).or_default();
            (*sum, *count) = (*sum + loss(outcome), *count + 1.0);
        }
        sums.into_iter().map(|(row, (sum, count))| (row, sum / count)).collect()
    }
}

fn team_estimate(history: &TrainingSet, row: usize) -> Option<f64> {
    Column::team_estimate(&history.columns, &history.projects[row].values)
}

fn total(history: &TrainingSet, model: &Model, rows: &[usize], no_model: f64) -> Option<TotalOutcome> {
    let effort = model.total(&rows.iter().map(|&row| Description::from(&history.projects[row])).collect::<Vec<_>>())?;
    Some(TotalOutcome {
        size: rows.len(),
        actual: rows.iter().map(|&row| history.projects[row].effort.get()).sum(),
        estimate: effort.median(),
        usual: effort.interval(Confidence::USUAL),
        team: rows.iter().map(|&row| team_estimate(history, row)).sum(),
        no_model: no_model * rows.len() as f64,
    })
}
