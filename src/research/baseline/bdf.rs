//! The Bayesian discrimination function (Sarcia', Basili and Cantone, section 5).
//!
//! Its input x is the log of the learner's estimate, which stands for size whatever the features are.
//! Errors are relative: RE = (actual − estimate) / actual.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::methods::distribution::ByQuantiles;
use crate::stats::glm::{self, Loss, Observation};
use crate::stats::random::spaced;
use crate::stats::summary::{mean, quantile, sorted, variance};
use crate::stats::{logistic, logit};

/// The classes can be parted exactly, so the weight decay alone sets the slope, and with it the interval.
const DECAYS: [f64; 11] = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0];
const FOLDS: usize = 5;
const MAX_ROWS: usize = 1_000;
/// The paper's level, at which the decay is chosen and the widening is exact.
const TAIL: f64 = 0.025;

#[derive(Debug, Serialize, Deserialize)]
pub struct Bdf {
    /// The mean and deviation of x.
    size: (f64, f64),
    /// The median error, and the usual distance from it.
    error: (f64, f64),
    /// Step 1: the median error as a curve in x.
    median: [f64; 3],
    /// RE has no floor but stops at 1, so one slope cannot serve both bounds. Each has its own decay.
    below: Bound,
    above: Bound,
}

/// The curve's probabilities are of classes, and not of errors, so by themselves they give intervals that hold too
/// seldom. A bound is therefore moved out to where the errors really lie, by split conformal prediction.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Bound {
    side: Side,
    /// The curve's log odds at each error, in order.
    scores: Arc<[f64]>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Side {
    network: Network,
    /// Step 6, as a factor on the error axis.
    widening: f64,
}

/// How a decay did on held-out errors.
#[derive(Clone, Copy)]
struct Trial {
    decay: f64,
    widening: f64,
    /// The interval score's two halves: that of the lower bound, and that of the upper.
    scores: [f64; 2],
}

/// Steps 2 and 3: the log odds that an error lies above the median are a + b·x + (c + d·x)·error.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Network([f64; 4]);

/// Both standardised.
#[derive(Clone, Copy)]
struct Case {
    x: f64,
    error: f64,
    is_above: bool,
}

fn curve(x: f64) -> [f64; 3] {
    [1.0, x, x.abs() - 0.8]
}

impl Network {
    fn fit<'a>(cases: impl Iterator<Item = &'a Case>, decay: f64) -> Self {
        let observation = |&Case { x, error, is_above }: &Case| Observation {
            inputs: [1.0, x, error, x * error],
            offset: 0.0,
            observed: is_above.into(),
            weight: 1.0,
        };
        let spread = decay.sqrt().recip();
        Self(glm::fit_in(
            40,
            Loss::Logistic,
            &cases.map(observation).collect::<Vec<_>>(),
            [spread, spread, spread, spread / 4.0],
        ))
    }

    /// The offset and slope of the log odds along the error axis.
    fn at(self, x: f64) -> (f64, f64) {
        let [a, b, c, d] = self.0;
        (a + b * x, c + d * x)
    }
}

impl Side {
    /// Step 4: the error at which the curve reaches a probability.
    fn error(self, x: f64, probability: f64) -> f64 {
        self.error_at(x, self.widening * logit(probability))
    }

    fn error_at(self, x: f64, log_odds: f64) -> f64 {
        let (offset, slope) = self.network.at(x);
        (log_odds - offset) / slope.max(1e-9)
    }

    fn rises(self, x: f64) -> bool {
        self.network.at(x).1 > 1e-9
    }
}

impl Bound {
    fn new(side: Side, cases: &[Case]) -> Self {
        let score = |case: &Case| {
            let (offset, slope) = side.network.at(case.x);
            offset + slope.max(1e-9) * case.error
        };
        Self { side, scores: sorted(cases.iter().map(score)).into() }
    }

    fn error(&self, x: f64, probability: f64) -> f64 {
        // The k-th of n scores has k / (n + 1) of new ones below it.
        let count = self.scores.len() as f64;
        let seen = quantile(&self.scores, (probability * (count + 1.0) - 1.0) / (count - 1.0).max(1.0));
        let (published, seen) = (self.side.error(x, probability), self.side.error_at(x, seen));
        if probability < 0.5 { published.min(seen) } else { published.max(seen) }
    }
}

impl Bdf {
    /// From estimates and actual efforts of projects that the learner had not seen.
    pub fn fit(outcomes: &[(f64, f64)]) -> Self {
        let usable = spaced(outcomes.len(), MAX_ROWS).map(|row| outcomes[row]).filter(|(estimate, _)| *estimate > 0.0);
        let (sizes, errors): (Vec<_>, Vec<_>) =
            usable.map(|(estimate, actual)| (estimate.ln(), 1.0 - estimate / actual)).unzip();
        let middle = quantile(&sorted(errors.iter().copied()), 0.5);
        let usual = quantile(&sorted(errors.iter().map(|error| (error - middle).abs())), 0.68).max(1e-6);
        let size = (mean(sizes.iter().copied()), variance(&sizes).sqrt().max(1e-6));
        let standardised = || {
            sizes
                .iter()
                .zip(&errors)
                .map(|(x, error)| (standard(*x, size), ((error - middle) / usual).clamp(-50.0, 50.0)))
        };
        let observations: Vec<_> = standardised()
            .map(|(x, observed)| Observation { inputs: curve(x), offset: 0.0, observed, weight: 1.0 })
            .collect();
        let median = glm::fit_in(40, Loss::Median, &observations, [0.3; 3]);
        let cases: Vec<_> =
            standardised().map(|(x, error)| Case { x, error, is_above: error > median_at(median, x) }).collect();

        let trials = DECAYS.map(|decay| cross_validate(&cases, decay));
        let [below, above] = [0, 1].map(|side| {
            let better = |best: Trial, next: Trial| if next.scores[side] < best.scores[side] { next } else { best };
            let Trial { decay, widening, .. } = trials.into_iter().fold(trials[0], better);
            Bound::new(Side { network: Network::fit(cases.iter(), decay), widening }, &cases)
        });
        Self { size, error: (middle, usual), median, below, above }
    }

    /// Step 5: actual = estimate / (1 − RE). Also tells whether the project is within scope: the estimate is
    /// positive, the curve rises, and its interval holds the median error.
    pub fn forecast(&self, estimate: f64) -> (ByQuantiles, bool) {
        if estimate <= 0.0 {
            return (ByQuantiles::new(|_| 0.0), false);
        }
        let (below, above, (middle, usual)) = (self.below.clone(), self.above.clone(), self.error);
        let x = standard(estimate.ln(), self.size);
        let median = median_at(self.median, x);
        let holds_median = (below.error(x, TAIL)..=above.error(x, 1.0 - TAIL)).contains(&median);
        let is_in_scope = holds_median && below.side.rises(x) && above.side.rises(x);
        let effort = ByQuantiles::new(move |probability| {
            let error = match probability {
                ..0.5 => below.error(x, probability).min(median),
                0.5 => median,
                _ => above.error(x, probability).max(median),
            };
            let error = middle + usual * error;
            // The median stays finite; an upper bound does not, once the error reaches 1.
            estimate / (1.0 - if probability <= 0.5 { error.min(0.99) } else { error.min(1.0) })
        });
        (effort, is_in_scope)
    }
}

fn standard(size: f64, (centre, spread): (f64, f64)) -> f64 {
    ((size - centre) / spread).clamp(-6.0, 6.0)
}

fn median_at(median: [f64; 3], x: f64) -> f64 {
    median.iter().zip(curve(x)).map(|(weight, input)| weight * input).sum()
}

/// The paper shifts the curve up and down by its held-out RMSE, after which it never reaches 0.025. Here it is
/// shifted sideways, by as far as it takes to rise by that RMSE at its middle, where its slope is a quarter.
fn cross_validate(cases: &[Case], decay: f64) -> Trial {
    let without = |fold| {
        Network::fit(cases.iter().enumerate().filter(|(row, _)| row % FOLDS != fold).map(|(_, case)| case), decay)
    };
    let networks: [_; FOLDS] = std::array::from_fn(without);
    let held_out = || cases.iter().zip(networks.iter().cycle());
    let chance = |case: &Case, (offset, slope): (f64, f64)| logistic(offset + slope * case.error);
    let rmse =
        mean(held_out().map(|(case, network)| (chance(case, network.at(case.x)) - f64::from(case.is_above)).powi(2)))
            .sqrt();
    let widening = 1.0 + 4.0 * rmse / logit(1.0 - TAIL);
    let scores = [TAIL, 1.0 - TAIL].map(|probability| {
        mean(held_out().map(|(case, &network)| {
            let miss = case.error - Side { network, widening }.error(case.x, probability);
            (probability * miss).max((probability - 1.0) * miss)
        }))
    });
    Trial { decay, widening, scores }
}
