//! Whether a few projects show that the team logs in steps. Work that is estimated at one step then cannot take less.

use serde::{Deserialize, Serialize};

use super::super::Predictive;
use super::super::priors::ColdStartPriors;
use super::super::step::Step;

/// From this probability on, the step is taken as a fact.
const CERTAIN: f64 = 0.95;

#[derive(Debug, Serialize, Deserialize)]
pub struct Rounding {
    step: Step,
    /// The probability that the figures did not share the step by chance.
    certainty: f64,
}

impl Rounding {
    /// From each project's estimate and effort.
    pub fn of(projects: &[[f64; 2]], priors: &ColdStartPriors) -> Option<Self> {
        let step = Step::common_to(projects.as_flattened().iter().copied())?;
        let chance = if step.0 > 1.0 { priors.chance_of_rounder_figures } else { priors.chance_of_round_figures };
        Some(Self { step, certainty: 1.0 - chance.powf(projects.len() as f64 - 1.0) })
    }

    pub fn apply(&self, forecast: Predictive, estimate: f64) -> Predictive {
        match self.certainty {
            // Such an estimate shows that the step is not real.
            _ if !self.step.divides(estimate) => forecast,
            CERTAIN.. => forecast.in_steps(self.step),
            certainty => forecast.moved(|log_effort| certainty * (self.step.round(log_effort.exp()).ln() - log_effort)),
        }
    }
}
