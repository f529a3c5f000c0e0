//! The measures of both papers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::outcomes::{Outcome, Outcomes};
use crate::history::TrainingSet;
use crate::stats::summary::{mean, quantile, sorted, variance};

/// The relative error that PRED and BPI_PRED accept.
const ACCEPTED: f64 = 0.3;

/// Errors are those of the learner's own estimates, negative ones included. With repeats, each figure is the mean of the runs'.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Scores {
    /// How many forecasts were scored.
    pub count: usize,
    /// Mean absolute error.
    pub mae: f64,
    /// Median absolute error.
    pub mdae: f64,
    /// Logarithmic standard deviation.
    pub lsd: Option<f64>,
    /// Standardised accuracy: 0 is as good as guessing another project's effort, and 1 is perfect.
    pub sa: f64,
    /// Mean magnitude of relative error.
    pub mmre: f64,
    /// The share of estimates within 30% of the actual effort.
    pub pred30: f64,
    /// The mean of (actual − estimate) / actual.
    pub mean_re: f64,
    pub sd_re: f64,
    pub levels: Vec<Level>,
    /// For each figure that is null, why.
    pub undefined: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Level {
    pub cl: f64,
    /// The share of intervals that held.
    pub hit: f64,
    /// The mean of (upper − lower) / |estimate|.
    pub width: Option<f64>,
    /// Winkler's interval score on log effort. Lower is better.
    pub score: Option<f64>,
    /// The share of intervals that span 0.3 or less of relative error.
    pub bpi_pred30: f64,
}

impl Scores {
    pub(super) fn of(history: &TrainingSet, outcomes: &Outcomes) -> Self {
        let items = &outcomes.items;
        let over_runs = |figure: &dyn Fn(&[Outcome]) -> f64| mean(outcomes.runs().map(figure));
        let relative = |outcome: &Outcome| 1.0 - outcome.estimate / outcome.actual;
        let mae = mean(items.iter().map(Outcome::miss));
        let lsd = items.iter().all(|outcome| outcome.estimate > 0.0).then(|| over_runs(&|run| lsd(run.iter())));
        let levels: Vec<_> =
            (0..items.first().map_or(0, |first| first.intervals.len())).map(|level| Level::of(items, level)).collect();
        let undefined = [
            ("lsd", lsd.is_none(), "an estimate was zero or negative, and has no logarithm"),
            (
                "width",
                levels.iter().any(|level| level.width.is_none()),
                "an estimate was zero, or an interval had no upper bound",
            ),
            (
                "score",
                levels.iter().any(|level| level.score.is_none()),
                "an interval started at zero or had no upper bound, so its log width is infinite",
            ),
        ];
        Self {
            count: items.len(),
            mae,
            mdae: over_runs(&|run| quantile(&sorted(run.iter().map(Outcome::miss)), 0.5)),
            lsd,
            sa: 1.0 - mae / guessing(history),
            mmre: mean(items.iter().map(|outcome| relative(outcome).abs())),
            pred30: mean(items.iter().map(|outcome| f64::from(relative(outcome).abs() <= ACCEPTED))),
            mean_re: mean(items.iter().map(relative)),
            sd_re: over_runs(&|run| {
                (variance(&run.iter().map(relative).collect::<Vec<_>>()) * run.len() as f64
                    / (run.len().max(2) - 1) as f64)
                    .sqrt()
            }),
            levels,
            undefined: undefined
                .into_iter()
                .filter(|(_, is, _)| *is)
                .map(|(name, _, why)| (name.into(), why.into()))
                .collect(),
        }
    }

    pub fn at(&self, cl: f64) -> Option<&Level> {
        self.levels.iter().find(|level| level.cl == cl)
    }
}

impl Level {
    fn of(items: &[Outcome], level: usize) -> Self {
        let average = |figure: &dyn Fn(&Outcome, crate::methods::Interval) -> f64| {
            mean(items.iter().map(|outcome| figure(outcome, outcome.intervals[level])))
        };
        let finite = |figure: f64| figure.is_finite().then_some(figure);
        Self {
            cl: items[0].intervals[level].cl,
            hit: average(&|outcome, interval| interval.holds(outcome.actual).into()),
            width: finite(average(&|outcome, interval| (interval.upper - interval.lower) / outcome.estimate.abs())),
            score: finite(average(&|outcome, interval| interval.score(outcome.actual))),
            bpi_pred30: average(&|outcome, interval| {
                (outcome.estimate > 0.0
                    && outcome.estimate / interval.lower - outcome.estimate / interval.upper <= ACCEPTED)
                    .into()
            }),
        }
    }
}

/// Section 7.1.1, of outcomes whose estimates are positive.
pub(super) fn lsd<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> f64 {
    let residuals: Vec<_> = outcomes.map(|outcome| (outcome.actual / outcome.estimate).ln()).collect();
    let freedom = (residuals.len().max(2) - 1) as f64;
    let spread = variance(&residuals) * residuals.len() as f64 / freedom;
    (residuals.iter().map(|residual| (residual + spread / 2.0).powi(2)).sum::<f64>() / freedom).sqrt()
}

/// The mean absolute error of guessing another project's effort, over all pairs.
fn guessing(history: &TrainingSet) -> f64 {
    let efforts = sorted(history.projects.iter().map(|project| project.effort.get()));
    let count = efforts.len() as f64;
    let gaps = efforts
        .windows(2)
        .zip(1..)
        .map(|(pair, below)| (pair[1] - pair[0]) * f64::from(below) * (count - f64::from(below)));
    2.0 * gaps.sum::<f64>() / (count * (count - 1.0))
}
