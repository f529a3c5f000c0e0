//! One project's effort: a point mass at the team's estimate, and a spread of log effort for each
//! way in which its gaps might be filled.

use std::sync::Arc;

use super::refinement::{Guess, stretched};
use super::shape::Shape;
use crate::methods::Distribution;
use crate::stats::logistic;
use crate::stats::summary::mean;

/// Keeps every effort finite and above zero, and sums of them too.
const MAX_LOG: f64 = 200.0;

#[derive(Clone, Debug)]
pub struct Mixture {
    pub shape: Arc<Shape>,
    parts: Vec<Part>,
    /// The largest log effort in the history. A mean counts no more than that, unless more is likely.
    largest: f64,
    /// The team's estimate, and the chance that the effort is exactly that.
    exact: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug)]
struct Part {
    centre: f64,
    below: f64,
    above: f64,
    tail: f64,
}

impl Part {
    fn log_effort(self, error: f64) -> f64 {
        (self.centre + stretched(error, self.tail) * if error < 0.0 { self.below } else { self.above })
            .clamp(-MAX_LOG, MAX_LOG)
    }

    fn error(self, log_effort: f64) -> f64 {
        stretched(
            (log_effort - self.centre) / if log_effort < self.centre { self.below } else { self.above },
            self.tail.recip(),
        )
    }
}

impl Mixture {
    /// The guesses are equally likely, and there is at least one.
    pub fn new(shape: Arc<Shape>, guesses: &[Guess], estimate: Option<f64>, largest: f64) -> Self {
        let part = |guess: &Guess| Part {
            centre: guess.centre.clamp(-MAX_LOG, MAX_LOG),
            below: (guess.log_spread - guess.lean).exp(),
            tail: guess.tail.exp(),
            above: (guess.log_spread + guess.lean).exp(),
        };
        let chance = |_| mean(guesses.iter().map(|guess| logistic(guess.exact))).min(0.995);
        let exact = estimate.zip(estimate.map(chance)).filter(|(_, chance)| *chance > 1e-9);
        Self { shape, parts: guesses.iter().map(part).collect(), largest, exact }
    }

    /// Adds to its log effort. It must have no point mass, which would stay where it is.
    pub fn shift(&mut self, by: f64) {
        self.parts.iter_mut().for_each(|part| part.centre += by);
        self.largest += by;
    }

    /// The chance of less than this effort, plus half the chance of exactly it.
    pub fn rank(&self, effort: f64) -> f64 {
        self.probability(effort)
            - self.exact.filter(|(estimate, _)| *estimate == effort).map_or(0.0, |(_, chance)| chance / 2.0)
    }

    fn inexact_probability(&self, log_effort: f64) -> f64 {
        mean(self.parts.iter().map(|part| self.shape.probability(part.error(log_effort))))
    }

    fn inexact_quantile(&self, probability: f64) -> f64 {
        if let [only] = self.parts[..] {
            return only.log_effort(self.shape.quantile(probability)).exp();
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
        let Some((estimate, chance)) = self.exact else { return self.inexact_quantile(probability) };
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
        let (estimate, chance) = self.exact.unwrap_or_default();
        let inexact = if effort > 0.0 { self.inexact_probability(effort.ln()) } else { 0.0 };
        (1.0 - chance) * inexact + if effort >= estimate { chance } else { 0.0 }
    }

    fn expected(&self) -> f64 {
        let (estimate, chance) = self.exact.unwrap_or_default();
        let inexact = mean(self.parts.iter().map(|part| {
            let ceiling = part.log_effort(self.shape.quantile(0.95)).max(self.largest);
            self.shape.mean_of(|error| part.log_effort(error).min(ceiling).exp())
        }));
        (1.0 - chance) * inexact + chance * estimate
    }
}
