//! Many teams log effort in whole days or half hours. Work that is estimated at one such step then cannot take less.

use serde::{Deserialize, Serialize};

use super::super::Quantiles;
use super::super::priors::ColdStartPriors;
use crate::methods::distribution::ROUNDING;

/// A common step is looked for among the smallest figure's parts, down to this many.
const MAX_PARTS: u32 = 16;

#[derive(Debug, Serialize, Deserialize)]
pub struct Rounding {
    step: f64,
    /// The probability that the figures did not share the step by chance.
    certainty: f64,
}

fn is_multiple(figure: f64, step: f64) -> bool {
    (figure / step - (figure / step).round()).abs() <= 1e3 * ROUNDING
}

impl Rounding {
    /// From each project's estimate and effort.
    pub fn of(projects: &[[f64; 2]], priors: &ColdStartPriors) -> Option<Self> {
        let figures = projects.as_flattened();
        let least = figures.iter().copied().reduce(f64::min)?;
        let mut steps = (1..=MAX_PARTS).map(|parts| least / f64::from(parts));
        let step = steps.find(|&step| figures.iter().all(|&figure| is_multiple(figure, step)))?;
        let chance = if step > 1.0 { priors.chance_of_rounder_figures } else { priors.chance_of_round_figures };
        Some(Self { step, certainty: 1.0 - chance.powf(projects.len() as f64 - 1.0) })
    }

    /// An estimate that is no multiple of the step shows that the step is not real.
    pub fn apply(&self, log_efforts: Quantiles, estimate: f64) -> Quantiles {
        if !is_multiple(estimate, self.step) {
            return log_efforts;
        }
        let rounded = |log_effort: f64| ((log_effort.exp() / self.step).round().max(1.0) * self.step).ln();
        log_efforts.map(|_, log_effort| log_effort + self.certainty * (rounded(log_effort) - log_effort))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_is_the_largest_that_all_figures_share() {
        let step =
            |projects: &[[f64; 2]]| Rounding::of(projects, &ColdStartPriors::default()).map(|rounding| rounding.step);
        assert_eq!(step(&[[2.0, 3.0], [4.0, 4.0]]), Some(1.0));
        assert_eq!(step(&[[16.0, 24.0], [40.0, 8.0]]), Some(8.0));
        assert_eq!(step(&[[40.0, 52.37]]), None);
    }
}
