//! How one team's efforts differ from their baselines, and the forecast that follows.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::super::priors::{ColdStartPriors, ErrorPrior};
use super::super::{Loadings, Predictive, Quantiles, RunCorrelation};
use super::baseline::Baseline;
use super::posterior::{Observation, Posterior};
use super::rounding::Rounding;
use crate::methods::{Confidence, Distribution, PointMass};
use crate::stats::summary::{mean, quantile, sorted};
use crate::stats::{logistic, logit};

/// A size counts as no further than this from the team's usual one, on the log scale.
const MAX_SIZE: f64 = 2.5;
/// An error counts as no further from the median one than this many of the prior's spreads.
const MAX_ERROR: f64 = 3.0;
/// Past this probability, the tail is no heavier than a Pareto tail of this index. So few projects show nothing of it.
const PARETO: (f64, f64) = (0.95, 2.0);

/// Student's t with 7 degrees of freedom.
static SHAPE: LazyLock<Quantiles> = LazyLock::new(|| {
    let student = StudentsT::new(0.0, 1.0, 7.0).expect("both are positive");
    Quantiles::from_fn(|log_odds| student.inverse_cdf(logistic(log_odds)))
});

#[derive(Debug, Serialize, Deserialize)]
pub struct ErrorModel {
    priors: ColdStartPriors,
    count: f64,
    /// How many efforts were exactly their estimate.
    exact_count: f64,
    /// The mean of the baselines' locations.
    usual_size: f64,
    posterior: Posterior,
    rounding: Option<Rounding>,
    /// The mean interval score of its forecasts of its own projects.
    pub score: f64,
}

impl ErrorModel {
    /// From each finished project's baseline and effort.
    pub fn fit(projects: &[(Baseline, f64)], prior: ErrorPrior, priors: &ColdStartPriors) -> Self {
        let is_exact = |(baseline, effort): &&(Baseline, f64)| baseline.exact.is_some_and(|mass| mass.is_at(*effort));
        let inexact: Vec<_> = projects.iter().filter(|project| !is_exact(project)).collect();
        let estimated = projects.iter().filter_map(|(baseline, effort)| Some([baseline.exact?.effort, *effort]));
        let (count, usual_size) = (projects.len() as f64, mean(projects.iter().map(|(baseline, _)| baseline.location)));
        let median = quantile(&sorted(inexact.iter().map(|(baseline, effort)| effort.ln() - baseline.location)), 0.5);
        let observations = inexact.iter().map(|&&(Baseline { location, scale, .. }, effort)| {
            let reach = MAX_ERROR * prior.spread * scale;
            let error = (effort.ln() - location).clamp(median - reach, median + reach);
            Observation { error, size: relative_size(location - usual_size, count), scale }
        });
        let team = Self {
            priors: *priors,
            count,
            exact_count: count - inexact.len() as f64,
            usual_size,
            posterior: Posterior::fit(&observations.collect::<Vec<_>>(), prior, priors.spread_sd),
            rounding: Rounding::of(&estimated.collect::<Vec<_>>(), priors),
            score: 0.0,
        };
        let score =
            |(baseline, effort): &(Baseline, f64)| team.forecast(baseline).0.interval(Confidence::USUAL).score(*effort);
        Self { score: mean(projects.iter().map(score)), ..team }
    }

    pub fn forecast(&self, baseline: &Baseline) -> (Predictive, Loadings) {
        let ColdStartPriors { prior_count, exact_slope, correlation, .. } = self.priors;
        let size = relative_size(baseline.location - self.usual_size, self.count);
        let (bias, shared) = self.posterior.at(size);
        let scale = ((self.posterior.spread * baseline.scale).powi(2) + shared).sqrt();
        let of_prior = prior_count / (prior_count + self.count);
        let exact = baseline.exact.map(|PointMass { effort, probability }| {
            let share = of_prior * probability + self.exact_count / (prior_count + self.count);
            PointMass { effort, probability: logistic(logit(share) + exact_slope * size) }
        });
        // People state their ends too narrowly, so an end can only widen its side of the 80% range, until that reaches
        // it. That counts for less as the record grows.
        let location = baseline.location + bias;
        let reach = -SHAPE.at(logit((0.1 / (1.0 - exact.map_or(0.0, |mass| mass.probability))).min(0.25)));
        let widened = |distance: Option<f64>| scale + of_prior * (distance.unwrap_or(0.0) / reach - scale).max(0.0);
        let [low, high] = baseline.stated_ends;
        let scales = [widened(low.map(|low| location - low)), widened(high.map(|high| high - location))];
        let log_efforts = SHAPE.map(|_, error| location + scales[usize::from(error > 0.0)] * error);
        let mut effort = Predictive::new(log_efforts.rising_at_most(PARETO.1.recip(), logit(PARETO.0)), exact);
        if let Some((rounding, estimate)) = self.rounding.as_ref().zip(baseline.exact) {
            effort = rounding.apply(effort, estimate.effort);
        }
        (effort, Loadings::on_level(shared.sqrt() / scale, RunCorrelation::constant(correlation)))
    }
}

/// One or two projects hardly show what size is usual for the team.
fn relative_size(distance: f64, count: f64) -> f64 {
    distance.clamp(-MAX_SIZE, MAX_SIZE) * count / (count + 2.0)
}
