//! The predictive distribution of one project's effort: with probability π a point mass at the team's estimate, and
//! otherwise a table of quantiles of log effort. A prediction gives
//!
//! ```text
//! ln effort = μ + σ e^(±k) Q(p)
//! ```
//!
//! Under Student's tails on log effort the mean would be infinite. So past a start p₀, ln effort rises by at most
//! (logit p − logit p₀) / α, which is a Pareto tail of index α. p₀ is where the history's largest effort lies.

use super::location_scale::Prediction;
use super::quantiles::Quantiles;
use super::shape::Tails;
use super::step::Step;
use crate::methods::distribution::mean_over_quantiles;
use crate::methods::{Distribution, PointMass};
use crate::stats::{logistic, logit};

/// Keeps every effort finite and above zero, and sums of them too.
const MAX_LOG: f64 = 200.0;
/// p₀ is kept within these.
const PARETO_START: (f64, f64) = (0.95, 0.995);
/// No estimate is surer to be met.
const MAX_POINT_MASS: f64 = 0.995;

#[derive(Clone, Debug)]
pub struct Predictive {
    /// Of the efforts that differ from the estimate.
    log_efforts: Quantiles,
    exact: Option<PointMass>,
    /// What efforts are rounded to.
    step: Option<Step>,
}

impl Predictive {
    pub fn new(log_efforts: Quantiles, exact: Option<PointMass>) -> Self {
        let capped = |mass: PointMass| PointMass { probability: mass.probability.clamp(0.0, MAX_POINT_MASS), ..mass };
        Self { log_efforts, exact: exact.map(capped).filter(|mass| mass.probability > 0.0), step: None }
    }

    pub fn of(tails: &Tails, prediction: Prediction, estimate: Option<f64>) -> Self {
        let Prediction { location, log_scale, skew, exact } = prediction;
        let scales = [log_scale - skew, log_scale + skew].map(f64::exp);
        let log_effort = |error: f64| location.clamp(-MAX_LOG, MAX_LOG) + error * scales[usize::from(error > 0.0)];
        let start = tails.errors.log_odds(prediction.error(tails.largest));
        let start = start.clamp(logit(PARETO_START.0), logit(PARETO_START.1));
        let log_efforts =
            tails.errors.map(|_, error| log_effort(error)).rising_at_most(tails.pareto_index.recip(), start);
        Self::new(
            log_efforts,
            estimate.zip(exact).map(|(effort, odds)| PointMass { effort, probability: logistic(odds) }),
        )
    }

    /// Moves each quantile, and the point mass's probability, this share of the way to the other's.
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        let probability = self.exact_share() + share * (other.exact_share() - self.exact_share());
        let exact = self.exact.or(other.exact).map(|mass| PointMass { probability, ..mass });
        Self { step: self.step.or(other.step), ..Self::new(self.log_efforts.toward(&other.log_efforts, share), exact) }
    }

    /// Changes each quantile, and the point mass's probability, by as much as it differs between the other two.
    pub fn moved_as(&self, before: &Self, after: &Self) -> Self {
        let changes = before.log_efforts.knots().iter().zip(after.log_efforts.knots());
        let knots = self.log_efforts.knots().iter().zip(changes).map(|(own, (before, after))| own + after - before);
        let probability = self.exact_share() + after.exact_share() - before.exact_share();
        Self::new(
            Quantiles::from_knots(knots),
            self.exact.or(after.exact).map(|mass| PointMass { probability, ..mass }),
        )
    }

    /// Adds to each quantile of log effort what `change` gives for it.
    pub(super) fn moved(self, change: impl Fn(f64) -> f64) -> Self {
        Self { log_efforts: self.log_efforts.map(|_, log_effort| log_effort + change(log_effort)), ..self }
    }

    pub(super) fn in_steps(self, step: Step) -> Self {
        Self { step: Some(step), ..self }
    }

    pub fn log_efforts(&self) -> &Quantiles {
        &self.log_efforts
    }

    /// The chance that the effort is exactly the team's estimate.
    pub fn exact_share(&self) -> f64 {
        self.exact.map_or(0.0, |exact| exact.probability)
    }

    /// The chance of less than this effort, plus half the chance of exactly it.
    pub fn rank(&self, effort: f64) -> f64 {
        let at_effort = self.exact.filter(|exact| exact.is_at(effort)).map_or(0.0, |exact| exact.probability);
        self.probability(effort) - at_effort / 2.0
    }

    /// Without the point mass: the quantile at a probability with these log odds.
    fn continuous_quantile(&self, log_odds: f64) -> f64 {
        let effort = self.log_efforts.at(log_odds).clamp(-MAX_LOG, MAX_LOG).exp();
        self.step.map_or(effort, |step| step.round(effort))
    }

    fn continuous_probability(&self, effort: f64) -> f64 {
        let effort = self.step.map_or(effort, |step| step.limit(effort));
        logistic(self.log_efforts.log_odds(effort.max(0.0).ln()))
    }
}

impl Distribution for Predictive {
    fn quantile(&self, probability: f64) -> f64 {
        let continuous = |probability: f64| self.continuous_quantile(logit(probability.min(1.0)));
        let Some(PointMass { effort: estimate, probability: mass }) = self.exact else {
            return continuous(probability);
        };
        let below = (1.0 - mass) * self.continuous_probability(estimate);
        if probability < below {
            continuous(probability / (1.0 - mass)).min(estimate)
        } else if probability > below + mass {
            continuous((probability - mass) / (1.0 - mass)).max(estimate)
        } else {
            estimate
        }
    }

    fn probability(&self, effort: f64) -> f64 {
        let continuous = self.continuous_probability(effort);
        self.exact.map_or(continuous, |exact| {
            let is_reached = effort > exact.effort || exact.is_at(effort);
            (1.0 - exact.probability) * continuous + if is_reached { exact.probability } else { 0.0 }
        })
    }

    fn expected(&self) -> f64 {
        let continuous = mean_over_quantiles(|log_odds, _| self.continuous_quantile(log_odds));
        self.exact.map_or(continuous, |exact| continuous + exact.probability * (exact.effort - continuous))
    }

    fn point_mass(&self) -> Option<PointMass> {
        self.exact
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log_logistic(scale: f64) -> Predictive {
        let tails = Tails { errors: Quantiles::from_fn(|log_odds| log_odds), largest: 0.0, pareto_index: 2.0 };
        let prediction = Prediction { location: 10f64.ln(), log_scale: scale.ln(), skew: 0.0, exact: None };
        Predictive::of(&tails, prediction, None)
    }

    /// SciPy 1.17.1: `fisk(c=5, scale=10)`, its `ppf(0.9)` and `mean()`.
    #[test]
    fn with_logistic_errors_it_is_the_log_logistic_distribution() {
        let effort = log_logistic(0.2);
        assert!(
            (effort.quantile(0.9) - 15.518_455_74).abs() < 1e-7 && (effort.expected() / 10.689_593 - 1.0).abs() < 2e-3
        );
    }

    /// SciPy 1.17.1: `pareto(2).isf(0.25)` is 2.
    #[test]
    fn a_heavy_tail_is_cut_to_paretos() {
        let effort = log_logistic(3.0);
        assert!((effort.quantile(1.0 - 0.25e-5) / effort.quantile(1.0 - 1e-5) - 2.0).abs() < 1e-4);
    }
}
