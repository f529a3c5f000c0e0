//! Losses for generalised linear models, and a small Bayesian fit of one.

use nalgebra::{SMatrix, SVector};

use super::logistic;

/// How a prediction on the linear scale is judged against an observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// For the location of errors of unit spread. A wild error pulls no harder than a large one.
    Huber,
    /// For the median of errors of unit spread.
    Median,
    /// For the log of the mean of absolute errors: a gamma likelihood with a log link.
    Gamma,
    /// For the log odds of a yes (1) or no (0).
    Logistic,
}

const HUBER: f64 = 2.0;
/// Absolute errors vary less than exponential ones do: normal errors give 1.75, Laplace errors 1.
const GAMMA_SHAPE: f64 = 1.4;
/// An error past this many times the mean size counts as this many.
const GAMMA_CAP: f64 = 5.0;
/// Twice the density of typical unit errors at their median.
const MEDIAN_SLOPE: f64 = 0.9;

impl Loss {
    /// In nats.
    #[inline]
    pub fn value(self, observed: f64, predicted: f64) -> f64 {
        let miss = (observed - predicted).abs();
        match self {
            Self::Huber => miss.min(HUBER) * (miss - miss.min(HUBER) / 2.0),
            Self::Median => MEDIAN_SLOPE * miss,
            Self::Gamma => {
                let ratio = observed * (-predicted).exp();
                GAMMA_SHAPE
                    * (predicted + if ratio > GAMMA_CAP { GAMMA_CAP * (1.0 + (ratio / GAMMA_CAP).ln()) } else { ratio })
            }
            Self::Logistic => predicted.exp().ln_1p() - observed * predicted,
        }
    }

    /// The score (the slope of the log likelihood), and the information that the observation carries.
    /// `variance` is that of the prediction itself, which makes a large error less of a surprise.
    #[inline]
    pub fn score(self, observed: f64, predicted: f64, variance: f64) -> (f64, f64) {
        match self {
            Self::Huber => {
                let limit = HUBER * (1.0 + variance).sqrt();
                ((observed - predicted).clamp(-limit, limit), 1.0)
            }
            Self::Median => (MEDIAN_SLOPE * (observed - predicted).signum(), MEDIAN_SLOPE * MEDIAN_SLOPE),
            Self::Gamma => (GAMMA_SHAPE * ((observed * (-predicted).exp()).min(GAMMA_CAP) - 1.0), GAMMA_SHAPE),
            Self::Logistic => {
                let chance = logistic(predicted);
                (observed - chance, (chance * (1.0 - chance)).max(0.05))
            }
        }
    }
}

pub struct Observation<const N: usize> {
    pub inputs: [f64; N],
    /// Added to the prediction.
    pub offset: f64,
    pub observed: f64,
    pub weight: f64,
}

/// The most probable weights under independent normal priors about zero, by Fisher scoring.
pub fn fit<const N: usize>(loss: Loss, observations: &[Observation<N>], prior_spreads: [f64; N]) -> [f64; N] {
    fit_in(8, loss, observations, prior_spreads)
}

/// The same, in at most so many steps. Each moves a weight by 1 at most.
pub fn fit_in<const N: usize>(
    steps: usize,
    loss: Loss,
    observations: &[Observation<N>],
    prior_spreads: [f64; N],
) -> [f64; N] {
    let prior = SMatrix::<f64, N, N>::from_diagonal(&prior_spreads.map(|spread| spread.powi(-2)).into());
    let mut weights = SVector::<f64, N>::zeros();
    for _ in 0..steps {
        let (mut gradient, mut information) = (-prior * weights, prior);
        for observation in observations {
            let inputs = SVector::from(observation.inputs);
            let (score, curvature) = loss.score(observation.observed, observation.offset + weights.dot(&inputs), 0.0);
            gradient += inputs * (observation.weight * score);
            information += inputs * (observation.weight * curvature) * inputs.transpose();
        }
        let Some(step) = information.cholesky().map(|factor| factor.solve(&gradient)) else { break };
        weights += step / step.amax().max(1.0);
        if step.amax() < 1e-3 {
            break;
        }
    }
    weights.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn constant(loss: Loss, observed: &[f64]) -> f64 {
        let observations: Vec<_> = observed
            .iter()
            .map(|&observed| Observation { inputs: [1.0], offset: 0.0, observed, weight: 1.0 })
            .collect();
        fit(loss, &observations, [1e3])[0]
    }

    #[test]
    fn each_loss_finds_its_own_summary() {
        assert!((constant(Loss::Huber, &[0.0, 1.0, 2.0]) - 1.0).abs() < 1e-3);
        assert!((constant(Loss::Gamma, &[1.0, 2.0, 6.0]) - 3f64.ln()).abs() < 1e-3);
        assert!((constant(Loss::Logistic, &[1.0, 1.0, 1.0, 0.0]) - 3f64.ln()).abs() < 1e-3);
    }

    #[test]
    fn a_wild_error_pulls_the_centre_only_so_far() {
        assert_eq!(constant(Loss::Huber, &[0.0, 0.0, 0.0, 50.0]), constant(Loss::Huber, &[0.0, 0.0, 0.0, 5_000.0]));
    }
}
