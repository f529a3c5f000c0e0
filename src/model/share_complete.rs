//! The effort of work under way, given how much of it is said to be done.
//!
//! The report implies what is left: spent × (1 − share) / share. That is evidence and not a fact, so by Bayes' rule it
//! reweights what the model expects:
//!
//! ```text
//! ln(what is really left) ~ N(ln(what the report implies) + optimism, sd²)
//! ```

use std::sync::Arc;

use crate::methods::{Distribution, PointMass};
use crate::stats::logistic;

/// Reports of progress run ahead of the truth, on the log scale of what is left.
const OPTIMISM: f64 = 0.2;
/// Eight reports in ten are within a factor of about 2 of what is left.
const REPORT_SD: f64 = 0.55;
/// A share is also out by about this much, however small it is. So a report of 1% says next to nothing.
const ROUGHNESS: f64 = 0.04;
/// Work that is not closed has at least this share left, whatever is reported.
const LEAST_LEFT: f64 = 0.01;
/// The weights are tabled at these log odds, in eighths. A report may put the work far out in the upper tail.
const STEPS: std::ops::RangeInclusive<i32> = -120..=200;

struct Reweighted {
    prior: Arc<dyn Distribution>,
    /// Rising pairs of a probability before the report and after it, from (0, 0) to (1, 1).
    probabilities: Vec<[f64; 2]>,
}

/// `prior` already allows for what is `spent`, which is above zero. The `share` is above 0, and 1 at most.
pub fn given_share(prior: Arc<dyn Distribution>, spent: f64, share: f64) -> Arc<dyn Distribution> {
    let implied = (spent * (1.0 - share).max(LEAST_LEFT) / share).ln() + OPTIMISM;
    let sd = REPORT_SD.hypot(ROUGHNESS / share);
    let edges: Vec<_> =
        [0.0].into_iter().chain(STEPS.map(|step| logistic(f64::from(step) / 8.0))).chain([1.0]).collect();
    let log_weights = edges.windows(2).map(|cell| {
        let left = (prior.quantile(cell[0].midpoint(cell[1])) - spent).clamp(LEAST_LEFT * spent, f64::MAX);
        (cell[1] - cell[0]).ln() - ((left.ln() - implied) / sd).powi(2) / 2.0
    });
    let log_weights: Vec<_> = log_weights.collect();
    let best = log_weights.iter().copied().fold(f64::MIN, f64::max);
    let sums = log_weights.iter().scan(0.0, |sum, log_weight| {
        *sum += (log_weight - best).exp();
        Some(*sum)
    });
    let sums: Vec<_> = [0.0].into_iter().chain(sums).collect();
    let probabilities = edges.iter().zip(&sums).map(|(before, sum)| [*before, sum / sums[sums.len() - 1]]).collect();
    Arc::new(Reweighted { prior, probabilities })
}

impl Reweighted {
    /// From one side of the pairs to the other.
    fn convert(&self, probability: f64, from: usize) -> f64 {
        let pairs = &self.probabilities;
        let above = pairs.partition_point(|pair| pair[from] < probability).clamp(1, pairs.len() - 1);
        let (low, high) = (pairs[above - 1], pairs[above]);
        let share = ((probability - low[from]) / (high[from] - low[from]).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        low[1 - from] + share * (high[1 - from] - low[1 - from])
    }
}

impl Distribution for Reweighted {
    fn quantile(&self, probability: f64) -> f64 {
        self.prior.quantile(self.convert(probability, 1))
    }

    fn probability(&self, effort: f64) -> f64 {
        self.convert(self.prior.probability(effort), 0)
    }

    fn mean_limit(&self) -> f64 {
        self.prior.mean_limit()
    }

    fn point_mass(&self) -> Option<PointMass> {
        let mass = self.prior.point_mass()?;
        let up_to = self.prior.probability(mass.effort);
        Some(PointMass { probability: self.convert(up_to, 0) - self.convert(up_to - mass.probability, 0), ..mass })
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;
    use crate::methods::ByQuantiles;

    /// With a lognormal prior on what is left, the posterior is lognormal, by the conjugate formulas.
    #[test]
    fn it_is_the_conjugate_posterior() {
        let prior = ByQuantiles::new(|p| 50.0 + (3.0 + 0.8 * Normal::standard().inverse_cdf(p)).exp());
        let posterior = given_share(Arc::new(prior), 50.0, 0.25);
        let variance = REPORT_SD.powi(2) + (ROUGHNESS / 0.25).powi(2);
        let precision = 0.8f64.powi(-2) + variance.recip();
        let mean = (3.0 / 0.64 + (150f64.ln() + OPTIMISM) / variance) / precision;
        for (probability, score) in [(0.5, 0.0), (0.9, 1.281_551_6)] {
            let left = posterior.quantile(probability) - 50.0;
            assert!((left.ln() - mean - score / precision.sqrt()).abs() < 0.005, "{left}");
        }
    }
}
