//! Bayesian linear regression, with normal priors on the weights and a log-normal one on the errors' spread.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::schedule::priors::Prior;
use crate::stats::linear::Cholesky;
use crate::stats::random::Random;
use crate::stats::summary::weighted_mean;

const ROUNDS: usize = 4;

pub struct Case {
    pub inputs: Vec<f64>,
    pub observed: f64,
    /// How many independent cases it is worth.
    pub weight: f64,
    /// A variance of its own, beside that which all cases have.
    pub noise: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Regression {
    weights: DVector<f64>,
    /// Its product with its transpose is the weights' covariance.
    root: DMatrix<f64>,
    pub spread: f64,
}

impl Regression {
    pub fn fit(cases: &[Case], priors: &[Prior], spread: Prior) -> Self {
        let size = priors.len();
        let precisions = DVector::from_iterator(size, priors.iter().map(|prior| prior.spread.powi(-2)));
        let centres = DVector::from_iterator(size, priors.iter().map(|prior| prior.centre));
        let mut fitted = Self { weights: centres.clone(), root: DMatrix::zeros(size, size), spread: spread.centre };
        for _ in 0..ROUNDS {
            let (mut precision, mut pull) = (DMatrix::from_diagonal(&precisions), precisions.component_mul(&centres));
            for case in cases {
                let (inputs, weight) =
                    (DVector::from_column_slice(&case.inputs), case.weight / (fitted.spread.powi(2) + case.noise));
                precision.ger(weight, &inputs, &inputs, 1.0);
                pull.axpy(weight * case.observed, &inputs, 1.0);
            }
            fitted.root = Cholesky::of(precision).backward(DMatrix::identity(size, size));
            fitted.weights = &fitted.root * fitted.root.tr_mul(&pull);
            let squares = cases.iter().map(|case| {
                let inputs = DVector::from_column_slice(&case.inputs);
                (case.observed - fitted.weights.dot(&inputs)).powi(2) + fitted.root.tr_mul(&inputs).norm_squared()
            });
            fitted.spread = posterior_spread(cases, &squares.collect::<Vec<_>>(), spread);
        }
        fitted
    }

    /// The prediction under weights that are drawn from their posterior.
    pub fn draw(&self, random: &mut Random) -> impl Fn(&[f64]) -> f64 + use<> {
        let weights =
            &self.weights + &self.root * DVector::from_fn(self.weights.len(), |_, _| random.sample(StandardNormal));
        move |inputs| weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum()
    }
}

/// The mean of the log, on a grid of the prior.
fn posterior_spread(cases: &[Case], squares: &[f64], prior: Prior) -> f64 {
    let log_density = |spread: f64| {
        let term = |(case, square): (&Case, &f64)| {
            let variance = spread * spread + case.noise;
            -0.5 * case.weight * (variance.ln() + square / variance)
        };
        (spread.ln(), prior.at_log(spread) + cases.iter().zip(squares).map(term).sum::<f64>())
    };
    let grid: Vec<_> = (-35..=15).map(|step| log_density(prior.centre * (f64::from(step) / 10.0).exp())).collect();
    let best = grid.iter().map(|point| point.1).fold(f64::MIN, f64::max);
    weighted_mean(grid.iter().map(|point| (point.0, (point.1 - best).exp()))).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_moves_from_its_prior_to_the_least_squares_line() {
        let priors = [Prior::new(1.0, 1.0), Prior::new(0.0, 1.0)];
        assert_eq!(Regression::fit(&[], &priors, Prior::new(0.5, 0.5)).weights.as_slice(), [1.0, 0.0]);
        let case = |step: i32| {
            let (input, error) = (f64::from(step / 2) / 500.0, 0.2 * f64::from(2 * (step % 2) - 1));
            Case { inputs: vec![1.0, input], observed: 3.0 - 2.0 * input + error, weight: 1.0, noise: 0.0 }
        };
        let fitted = Regression::fit(&(0..2_000).map(case).collect::<Vec<_>>(), &priors, Prior::new(0.5, 0.5));
        assert!((fitted.weights[0] - 3.0).abs() < 0.01 && (fitted.weights[1] + 2.0).abs() < 0.01, "{fitted:?}");
        assert!((fitted.spread - 0.2).abs() < 0.01, "{fitted:?}");
    }
}
