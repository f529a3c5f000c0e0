//! Bayesian regression of a few errors on size:
//!
//! ```text
//! error = bias + slope · size + σ · scale · ε        ε ~ N(0, 1)
//! ```
//!
//! The priors of the bias and of ln σ have heavy tails, so a team that is unlike all others is soon believed. For each
//! kind of team and each σ on a grid, the rest is conjugate.

use nalgebra::{Matrix2, Vector2};
use serde::{Deserialize, Serialize};

use super::super::priors::ErrorPrior;

/// Most teams are as the prior says. A few are not, and some of those are out by a steady factor.
const KINDS: [Kind; 4] = [
    Kind { share: 0.915, extra_sd: 0.0, spread_factor: 1.0 },
    Kind { share: 0.02, extra_sd: 0.4, spread_factor: 1.0 },
    Kind { share: 0.06, extra_sd: 0.5, spread_factor: 0.4 },
    Kind { share: 0.005, extra_sd: 2.0, spread_factor: 1.0 },
];
/// The grid of σ has this step on the log scale, and so many steps below and above the prior's.
const GRID: (f64, i32, i32) = (0.15, 24, 9);
/// The degrees of freedom of the prior of ln σ.
const FREEDOM: f64 = 5.0;

/// A kind of team.
#[derive(Clone, Copy)]
struct Kind {
    share: f64,
    /// Joins the prior's standard deviation of the bias.
    extra_sd: f64,
    spread_factor: f64,
}

pub struct Observation {
    pub error: f64,
    pub size: f64,
    pub scale: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Posterior {
    /// Of the bias and the slope.
    mean: Vector2<f64>,
    covariance: Matrix2<f64>,
    /// σ
    pub spread: f64,
}

impl Posterior {
    /// `spread_sd` is the scale of the prior of ln σ.
    pub fn fit(observations: &[Observation], prior: ErrorPrior, spread_sd: f64) -> Self {
        let expected = Vector2::new(prior.bias, prior.slope);
        let (mut gram, mut projection, mut energy) = (Matrix2::zeros(), Vector2::zeros(), 0.0);
        for &Observation { error, size, scale } in observations {
            let inputs = Vector2::new(1.0, size) / scale;
            let residual = error / scale - inputs.dot(&expected);
            gram += inputs * inputs.transpose();
            projection += inputs * residual;
            energy += residual * residual;
        }
        let (step, below, above) = GRID;
        let grid = (-below..=above).flat_map(|place| KINDS.map(|kind| (f64::from(place) * step, kind)));
        let fits = grid.filter_map(|(log_ratio, Kind { share, extra_sd, spread_factor })| {
            let noise = (prior.spread * log_ratio.exp()).powi(2);
            let variances = Vector2::new(prior.bias_sd.hypot(extra_sd), prior.slope_sd).map(|sd| sd * sd);
            let covariance = (Matrix2::from_diagonal(&variances.map(f64::recip)) + gram / noise).try_inverse()?;
            let shift = covariance * projection / noise;
            let log_evidence = (covariance.determinant() / variances.product()).ln() / 2.0
                - observations.len() as f64 * noise.ln() / 2.0
                - (energy - projection.dot(&shift)) / noise / 2.0;
            let surprise = (log_ratio - spread_factor.ln()) / spread_sd;
            let log_prior = share.ln() - (FREEDOM + 1.0) / 2.0 * (surprise.powi(2) / FREEDOM).ln_1p();
            Some((log_evidence + log_prior, shift, covariance, log_ratio))
        });
        let fits: Vec<_> = fits.collect();
        let best = fits.iter().map(|fit| fit.0).fold(f64::MIN, f64::max);
        let total: f64 = fits.iter().map(|fit| (fit.0 - best).exp()).sum();
        let (mut mean, mut squares, mut log_spread) = (Vector2::zeros(), Matrix2::zeros(), 0.0);
        for (log_posterior, shift, covariance, log_ratio) in fits {
            let weight = (log_posterior - best).exp() / total;
            mean += weight * shift;
            squares += weight * (covariance + shift * shift.transpose());
            log_spread += weight * log_ratio;
        }
        Self {
            mean: expected + mean,
            covariance: squares - mean * mean.transpose(),
            spread: prior.spread * log_spread.exp(),
        }
    }

    /// The mean error at a size, and the variance of that mean.
    pub fn at(&self, size: f64) -> (f64, f64) {
        let inputs = Vector2::new(1.0, size);
        (inputs.dot(&self.mean), inputs.dot(&(self.covariance * inputs)).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRIOR: ErrorPrior = ErrorPrior { bias: -0.1, bias_sd: 0.25, slope: -0.2, slope_sd: 0.1, spread: 0.8 };

    #[test]
    fn with_no_observations_it_is_the_prior() {
        let posterior = Posterior::fit(&[], PRIOR, 0.3);
        let (bias, variance) = posterior.at(0.0);
        assert!((bias + 0.1).abs() < 1e-12 && (variance - 0.100_7).abs() < 0.001, "{posterior:?}");
        assert!((posterior.spread - 0.8 * 0.4f64.powf(0.06)).abs() < 0.01, "{posterior:?}");
    }

    #[test]
    fn many_observations_outweigh_it() {
        let observations = (0..200).map(|row| {
            let (size, noise) = (f64::from(row / 2 % 5 - 2), if row % 2 == 0 { 0.1 } else { -0.1 });
            Observation { error: 1.5 + 0.1 * size + noise, size, scale: 1.0 }
        });
        let posterior = Posterior::fit(&observations.collect::<Vec<_>>(), PRIOR, 0.3);
        assert!((posterior.at(2.0).0 - 1.7).abs() < 0.01 && (posterior.spread - 0.1).abs() < 0.01, "{posterior:?}");
    }
}
