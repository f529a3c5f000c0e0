//! Reference class forecasting: what past work of about the same size really took, with no model between.
//!
//! It knows what a smooth model misses, such as that effort is logged in whole days, and it does not chase noise in the
//! other features. The model's quantiles are moved toward the class's (stacking, by quantile averaging):
//!
//! ```text
//! Q(p) ← Q(p) + w · m / (m + prior count) · (Q_class(p) − Q(p))        m = n min(p, 1 − p) − 1
//! ```
//!
//! n counts the class's projects. The weight w is learned from how such forecasts did on projects that they had not seen.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Priors;
use super::predictive::Predictive;
use super::quantiles::{Quantiles, knot_log_odds};
use super::timeline::{Timeline, tenths};
use crate::methods::{Confidence, Distribution, PointMass};
use crate::stats::logistic;
use crate::stats::summary::{mean, posterior_mean, sorted};

/// The classes are made of the latest so many projects, and the weight is learned from the latest so many of those.
const MAX_PROJECTS: (usize, usize) = (20_000, 4_000);
/// A project that counts for less than this in a class is left out of it.
const LEAST_WEIGHT: f64 = 1e-4;
/// Past the outermost class, its weight fades over this many of its widths.
const FADE: f64 = 4.0;

/// A finished project.
pub struct Case {
    /// The log of the team's estimate or, with none, of the model's.
    pub size: f64,
    pub log_effort: f64,
    pub estimate: Option<f64>,
    pub is_exact: bool,
    /// The model's, made without it.
    pub forecast: Predictive,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ReferenceClasses {
    /// From the smallest.
    classes: Vec<Class>,
    /// The standard deviation of the sizes that a class draws on.
    width: f64,
    pub weight: f64,
}

#[derive(Debug, Serialize, Deserialize)]
struct Class {
    size: f64,
    /// At each knot: the quantile of log effort less the size, among efforts that differ from their estimate.
    knots: Vec<Observed>,
    /// The share that took exactly their estimate.
    exact: Observed,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Observed {
    value: f64,
    /// How far there are enough projects to go by it, from 0 to 1.
    credibility: f64,
}

/// A history in order of effort, ready to be cut into classes.
struct Sample<'a> {
    cases: &'a [Case],
    by_outcome: Vec<usize>,
    sizes: Vec<f64>,
    width: f64,
    prior_count: f64,
}

impl ReferenceClasses {
    /// The cases are in the timeline's order. Also gives each one's forecast, by classes that had not seen it.
    pub fn fit(timeline: &Timeline, cases: &[Case], priors: &Priors) -> (Self, Vec<Predictive>) {
        let (count, sample) = (cases.len(), Sample::of(cases, priors));
        let half_life = (count as f64 / 2.0).max(100.0);
        let as_of = |end: usize, row: usize| match timeline.is_dated {
            true if row >= end => 0.0,
            true => (-((end - row) as f64) / half_life).exp2(),
            false => 1.0,
        };
        let tenths = Vec::from_iter(tenths(count));
        let without = tenths
            .par_iter()
            .map(|tenth| sample.classes(|row| if tenth.contains(&row) { 0.0 } else { as_of(tenth.start, row) }));
        let without: Vec<_> = without.collect();
        let held_out = |row: usize, weight: f64| {
            let (Case { size, estimate, forecast, .. }, tenth) =
                (&cases[row], tenths.partition_point(|tenth| tenth.end <= row));
            without[tenth].stack(weight, *size, *estimate, forecast)
        };
        let recency = timeline.weights();
        let losses = (0..=5).into_par_iter().map(|step| {
            let weight = f64::from(step) / 5.0;
            let score =
                |row: usize| held_out(row, weight).interval(Confidence::USUAL).score(cases[row].log_effort.exp());
            let scores = (count.saturating_sub(MAX_PROJECTS.1)..count).map(|row| recency[row].sqrt() * score(row));
            (weight, priors.class_scepticism * weight + scores.sum::<f64>() / 2.0)
        });
        let weight = posterior_mean(&losses.collect::<Vec<_>>());
        let forecasts = (0..count).into_par_iter().map(|row| held_out(row, weight)).collect();
        (Self { weight, ..sample.classes(|row| as_of(count, row)) }, forecasts)
    }

    pub fn apply(&self, size: f64, estimate: Option<f64>, forecast: &Predictive) -> Predictive {
        self.stack(self.weight, size, estimate, forecast)
    }

    /// The same for a median of log effort, where there is no point mass.
    pub fn apply_to_median(&self, size: f64, median: f64) -> f64 {
        let pull = |(class, share): (&Class, f64)| share * class.knots[class.knots.len() / 2].pull(median - size);
        median + self.weight * self.nearest(size).into_iter().map(pull).sum::<f64>()
    }

    fn stack(&self, weight: f64, size: f64, estimate: Option<f64>, forecast: &Predictive) -> Predictive {
        let [(low, low_share), (high, high_share)] = self.nearest(size);
        let moved = |own: f64, low: Observed, high: Observed| {
            own + weight * (low_share * low.pull(own) + high_share * high.pull(own))
        };
        let knots = forecast.log_efforts().knots().iter().zip(low.knots.iter().zip(&high.knots));
        let knots = knots.map(|(knot, (low, high))| size + moved(knot - size, *low, *high));
        let probability = moved(forecast.exact_share(), low.exact, high.exact);
        Predictive::new(Quantiles::from_knots(knots), estimate.map(|effort| PointMass { effort, probability }))
    }

    /// The classes to each side, and their shares.
    fn nearest(&self, size: f64) -> [(&Class, f64); 2] {
        let above = self.classes.partition_point(|class| class.size <= size);
        let (low, high) = (&self.classes[above.max(1) - 1], &self.classes[above.min(self.classes.len() - 1)]);
        if low.size < high.size {
            let share = (size - low.size) / (high.size - low.size);
            [(low, 1.0 - share), (high, share)]
        } else {
            [(low, nearness(size - low.size, FADE * self.width)), (high, 0.0)]
        }
    }
}

impl Observed {
    /// How far it moves a model's own figure.
    fn pull(self, own: f64) -> f64 {
        self.credibility * (self.value - own)
    }
}

impl Case {
    /// With an estimate, a class holds multiples of that. Without, it holds efforts, which keeps round ones round.
    fn outcome(&self) -> f64 {
        self.log_effort - self.estimate.map_or(0.0, |_| self.size)
    }
}

impl<'a> Sample<'a> {
    /// The classes lie at even quantiles of the sizes, so that each common estimate has its own.
    fn of(cases: &'a [Case], priors: &Priors) -> Self {
        let mut by_outcome = Vec::from_iter(cases.len().saturating_sub(MAX_PROJECTS.0)..cases.len());
        by_outcome.sort_by(|&a, &b| cases[a].outcome().total_cmp(&cases[b].outcome()));
        let all = sorted(by_outcome.iter().map(|&row| cases[row].size));
        let mut sizes: Vec<_> =
            (0..priors.classes).map(|class| all[(2 * class + 1) * all.len() / (2 * priors.classes)]).collect();
        sizes.dedup();
        // Efforts of unlike sizes blur a class, so that must be narrow beside the model's own error.
        let spread = |case: &Case| case.estimate.map_or_else(|| case.forecast.log_efforts().spread(), |_| 1.0);
        let width = priors.class_width * mean(cases.iter().map(spread));
        Self { cases, by_outcome, sizes, width, prior_count: priors.class_prior_count }
    }

    fn classes(&self, weight_of: impl Fn(usize) -> f64) -> ReferenceClasses {
        let weighted: Vec<_> = self.by_outcome.iter().map(|&row| (&self.cases[row], weight_of(row))).collect();
        let classes = self.sizes.iter().map(|&size| self.class(size, &weighted));
        ReferenceClasses { classes: classes.collect(), width: self.width, weight: 0.0 }
    }

    fn class(&self, size: f64, weighted: &[(&Case, f64)]) -> Class {
        let (mut all, mut inexact, mut ranked) = (0.0, 0.0, Vec::new());
        for &(case, weight) in weighted {
            let weight = weight * nearness(case.size - size, self.width);
            if weight > LEAST_WEIGHT {
                all += weight;
                if !case.is_exact {
                    inexact += weight;
                    ranked.push((inexact, case.log_effort - case.estimate.map_or(size, |_| case.size)));
                }
            }
        }
        let observed = |value: f64, count: f64| Observed { value, credibility: count / (count + self.prior_count) };
        let knots = knot_log_odds().map(logistic).map(|probability| {
            let place = ranked.partition_point(|(below, _)| *below < probability * inexact);
            let beyond = (inexact * probability.min(1.0 - probability) - 1.0).max(0.0);
            observed(ranked.get(place).filter(|_| beyond > 0.0).map_or(0.0, |(_, outcome)| *outcome), beyond)
        });
        Class { size, knots: knots.collect(), exact: observed(1.0 - inexact / all.max(LEAST_WEIGHT), all / 4.0) }
    }
}

fn nearness(distance: f64, width: f64) -> f64 {
    (-(distance / width).powi(2) / 2.0).exp()
}
