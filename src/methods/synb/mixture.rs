//! One project's effort: a point mass at the team's estimate, and a spread of log effort for each
//! way in which its blanks might be filled.

use std::sync::Arc;

use super::refinement::{Guess, stretched};
use super::shape::Shape;
use crate::methods::Distribution;
use crate::methods::distribution::{PointMass, mean_over_quantiles};
use crate::stats::summary::mean;
use crate::stats::{logistic, logit};

/// Keeps every effort finite and above zero, and sums of them too.
const MAX_LOG: f64 = 200.0;
/// Under Student's tails on log effort the mean is infinite. So where the history shows nothing, the tail is no
/// heavier than a Pareto tail of this index: twice the effort is a quarter as likely.
const PARETO_INDEX: f64 = 2.0;
/// That tail starts at the history's largest effort, but always between these probabilities.
const PARETO_START: (f64, f64) = (0.95, 0.995);

#[derive(Clone, Debug)]
pub struct Mixture {
    shape: Arc<Shape>,
    parts: Vec<Part>,
    /// At the team's estimate.
    exact: Option<PointMass>,
}

#[derive(Clone, Copy, Debug)]
struct Part {
    centre: f64,
    below: f64,
    above: f64,
    tail: f64,
    /// The log odds at which the Pareto tail starts, and the log effort there, less the centre.
    pareto: (f64, f64),
}

impl Part {
    fn new(guess: &Guess, shape: &Shape, largest: f64) -> Self {
        let part = Self {
            centre: guess.centre.clamp(-MAX_LOG, MAX_LOG),
            below: (guess.log_spread - guess.lean).exp(),
            above: (guess.log_spread + guess.lean).exp(),
            tail: guess.tail.exp(),
            pareto: (f64::INFINITY, f64::INFINITY),
        };
        let start = part.log_odds(shape, largest).clamp(logit(PARETO_START.0), logit(PARETO_START.1));
        Self { pareto: (start, part.log_effort(shape, start) - part.centre), ..part }
    }

    /// The quantile of log effort at a probability with these log odds.
    fn log_effort(self, shape: &Shape, log_odds: f64) -> f64 {
        let (error, (start, from)) = (shape.error(log_odds), self.pareto);
        let miss = stretched(error, self.tail) * if error < 0.0 { self.below } else { self.above };
        let miss = if log_odds > start { miss.min(from + (log_odds - start) / PARETO_INDEX) } else { miss };
        (self.centre + miss).clamp(-MAX_LOG, MAX_LOG)
    }

    /// The inverse of that.
    fn log_odds(self, shape: &Shape, log_effort: f64) -> f64 {
        let (miss, (start, from)) = (log_effort - self.centre, self.pareto);
        let log_odds =
            shape.log_odds(stretched(miss / if miss < 0.0 { self.below } else { self.above }, self.tail.recip()));
        if miss > from { log_odds.max(start + (miss - from) * PARETO_INDEX) } else { log_odds }
    }
}

impl Mixture {
    /// The guesses are equally likely, and there is at least one. `largest` is the history's largest log effort.
    pub fn new(shape: Arc<Shape>, guesses: &[Guess], estimate: Option<f64>, largest: f64) -> Self {
        let chance = || mean(guesses.iter().map(|guess| logistic(guess.exact))).min(0.995);
        let exact = estimate.map(|effort| PointMass { effort, probability: chance() });
        let parts = guesses.iter().map(|guess| Part::new(guess, &shape, largest)).collect();
        Self { shape, parts, exact: exact.filter(|exact| exact.probability > 1e-9) }
    }

    /// Adds to its log effort. It must have no point mass, which would stay where it is.
    pub fn shift(&mut self, by: f64) {
        self.parts.iter_mut().for_each(|part| part.centre += by);
    }

    /// The chance of less than this effort, plus half the chance of exactly it.
    pub fn rank(&self, effort: f64) -> f64 {
        self.probability(effort)
            - self.exact.filter(|exact| exact.is_at(effort)).map_or(0.0, |exact| exact.probability / 2.0)
    }

    fn inexact_probability(&self, log_effort: f64) -> f64 {
        mean(self.parts.iter().map(|part| logistic(part.log_odds(&self.shape, log_effort))))
    }

    fn inexact_quantile(&self, probability: f64) -> f64 {
        if let [only] = self.parts[..] {
            return only.log_effort(&self.shape, logit(probability.min(1.0))).exp();
        }
        // Every search halves the same range, so a higher probability never gets a lower answer.
        let (mut low, mut high) = (-MAX_LOG, MAX_LOG);
        while high - low > 1e-9 {
            let middle = f64::midpoint(low, high);
            *(if self.inexact_probability(middle) < probability { &mut low } else { &mut high }) = middle;
        }
        high.exp()
    }
}

impl Distribution for Mixture {
    fn quantile(&self, probability: f64) -> f64 {
        let Some(PointMass { effort: estimate, probability: chance }) = self.exact else {
            return self.inexact_quantile(probability);
        };
        let under = (1.0 - chance) * self.inexact_probability(estimate.ln());
        if probability < under {
            self.inexact_quantile(probability / (1.0 - chance)).min(estimate)
        } else if probability > under + chance {
            self.inexact_quantile((probability - chance) / (1.0 - chance)).max(estimate)
        } else {
            estimate
        }
    }

    fn probability(&self, effort: f64) -> f64 {
        let inexact = if effort > 0.0 { self.inexact_probability(effort.ln()) } else { 0.0 };
        self.exact.map_or(inexact, |exact| {
            let is_reached = effort > exact.effort || exact.is_at(effort);
            (1.0 - exact.probability) * inexact + if is_reached { exact.probability } else { 0.0 }
        })
    }

    fn expected(&self) -> f64 {
        let of_part = |part: &Part| mean_over_quantiles(|log_odds, _| part.log_effort(&self.shape, log_odds).exp());
        let inexact = mean(self.parts.iter().map(of_part));
        self.exact.map_or(inexact, |exact| inexact + exact.probability * (exact.effort - inexact))
    }

    fn point_mass(&self) -> Option<PointMass> {
        self.exact
    }
}
