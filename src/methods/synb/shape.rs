//! The quantile function of standardised errors: Student's t on a short history, shrunk toward the errors' own
//! quantiles as far into each tail as there are enough of them.
//!
//! ```text
//! Q(p) = w Q_observed(p) + (1 − w) Q_t(p)        w = m / (m + prior count)        m = n min(p, 1 − p)
//! ```
//!
//! n is the effective number of errors. Each tail is then moved out until it reaches the outliers as often as they occurred.

use serde::{Deserialize, Serialize};
use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};

use super::quantiles::{Quantiles, SIDE, STEP};
use crate::stats::random::spaced;
use crate::stats::summary::{effective_count, weighted_mean};
use crate::stats::{logistic, logit};

/// Degrees of freedom to choose from, each with the log of its prior odds.
const FREEDOMS: [(f64, f64); 5] = [(3.0, -2.0), (4.5, -1.0), (7.0, 0.0), (12.0, 0.0), (40.0, 0.0)];
/// The largest outlier may be a typing error, so it counts as half a project, and as no more likely than this.
const MAX_LONE_OUTLIER: f64 = 0.007;

/// What turns a prediction into a distribution.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tails {
    /// Standardised.
    pub errors: Quantiles,
    /// The history's largest log effort.
    pub largest: f64,
    pub pareto_index: f64,
}

/// An error and its weight.
type Weighted = (f64, f64);

/// The `errors` hold each outlier as it was cut, and `outliers` hold those at their true size, with the other far errors.
pub fn fit(errors: &[Weighted], outliers: &[Weighted], prior_count: f64) -> Quantiles {
    let count = effective_count(errors.iter().map(|(_, weight)| *weight));
    let (student, observed) = (fit_student(errors), plotting_positions(errors, count));
    let shape = Quantiles::from_fn(|log_odds| {
        let (probability, beyond) = (logistic(log_odds), count * logistic(-log_odds.abs()));
        let weight = if beyond < 1.0 { 0.0 } else { beyond / (beyond + prior_count) };
        weight * interpolate(&observed, probability) + (1.0 - weight) * student.inverse_cdf(probability)
    });
    let total = errors.iter().map(|(_, weight)| weight).sum();
    [1.0, -1.0].into_iter().fold(shape, |shape, sign| reaching(&shape, outliers, total, sign))
}

/// Moves out the tail on the side of `sign`, until it reaches each outlier. Beyond the largest, it keeps its slope.
/// `total` weighs all errors.
fn reaching(shape: &Quantiles, outliers: &[Weighted], total: f64, sign: f64) -> Quantiles {
    let mut side: Vec<_> = outliers.iter().filter(|(error, _)| sign * error > 0.0).collect();
    side.sort_unstable_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let (mut beyond, mut moved) = (0.0, shape.clone());
    for (rank, &(error, weight)) in side.into_iter().enumerate() {
        beyond += if rank == 0 { (0.5 * weight / total).min(MAX_LONE_OUTLIER) } else { weight / total };
        let start = (-logit(beyond)).clamp(STEP, (SIDE - 1) as f64 * STEP);
        // The others keep a little of the slope, since the knots must rise.
        let slope = if rank == 0 { 1.0 } else { 0.1 };
        moved = moved.map(|log_odds, knot| {
            let reached = error + slope * (shape.at(log_odds) - shape.at(sign * start));
            if sign * log_odds >= start { sign * f64::max(sign * knot, sign * reached) } else { knot }
        });
    }
    moved
}

/// The most probable t about zero. Its degrees of freedom ν then become 1 / (1/ν + 1/(n − 1)), as its scale is uncertain.
fn fit_student(errors: &[Weighted]) -> StudentsT {
    let mut errors: Vec<_> = spaced(errors.len(), 4_000).map(|index| errors[index]).collect();
    errors.resize(errors.len().max(4), (1.0, 1.0));
    let count = effective_count(errors.iter().map(|(_, weight)| *weight));
    let student = |scale: f64, freedom: f64| StudentsT::new(0.0, scale.max(0.05), freedom).expect("both are positive");
    let fits = FREEDOMS.map(|(freedom, prior)| {
        let scale = student_scale(&errors, freedom);
        let fall = |error: f64| (freedom + 1.0) / 2.0 * ((error / scale).powi(2) / freedom).ln_1p();
        let mean_fall = weighted_mean(errors.iter().map(|&(error, weight)| (fall(error), weight)));
        (prior + count * (student(scale, freedom).ln_pdf(0.0) - mean_fall), scale, freedom)
    });
    let (_, scale, freedom) = fits.into_iter().fold(fits[0], |best, fit| if fit.0 > best.0 { fit } else { best });
    student(scale, 1.0 / (1.0 / freedom + 1.0 / (count - 1.0).max(2.0)))
}

/// By expectation–maximisation: s² ← mean of e² (ν + 1) / (ν + e² / s²).
fn student_scale(errors: &[Weighted], freedom: f64) -> f64 {
    let step = |square: f64, _| {
        let weighted = |error: f64| error * error * (freedom + 1.0) / (freedom + error * error / square);
        weighted_mean(errors.iter().map(|&(error, weight)| (weighted(error), weight))).max(1e-6)
    };
    (0..12).fold(1.0, step).sqrt()
}

/// The errors in order, each with the chance that a new one falls below it: with equal weights, k / (n + 1) (Weibull).
fn plotting_positions(errors: &[Weighted], count: f64) -> Vec<(f64, f64)> {
    let (mut ranked, mut below) = (errors.to_vec(), 0.0);
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = ranked.iter().map(|(_, weight)| weight).sum();
    for (_, weight) in &mut ranked {
        below += *weight;
        *weight = ((below - *weight / 2.0) / total * count + 0.5) / (count + 1.0);
    }
    ranked
}

fn interpolate(ranked: &[(f64, f64)], probability: f64) -> f64 {
    let above = ranked.partition_point(|(_, chance)| *chance < probability);
    match (ranked.get(above.wrapping_sub(1)), ranked.get(above)) {
        (Some((low, from)), Some((high, to))) => low + (high - low) * (probability - from) / (to - from),
        (low, high) => low.or(high).map_or(0.0, |(only, _)| *only),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// SciPy 1.17.1: `t.fit(errors, fdf=7, floc=0)`.
    #[test]
    fn the_scale_is_the_most_likely_one() {
        let errors = [-2.1, -0.9, -0.5, -0.1, 0.2, 0.4, 0.8, 3.0].map(|error| (error, 1.0));
        assert!((student_scale(&errors, 7.0) - 1.158_357_28).abs() < 1e-5);
    }

    /// NumPy 2.4.6: `quantile(errors, [0.25, 0.6], method="weibull")`.
    #[test]
    fn observed_quantiles_are_weibulls() {
        let ranked = plotting_positions(&[0.3, -1.5, 2.8, -0.4, 0.1, 0.9, 1.2].map(|error| (error, 1.0)), 7.0);
        assert!((interpolate(&ranked, 0.25) + 0.4).abs() < 1e-9 && (interpolate(&ranked, 0.6) - 0.78).abs() < 1e-9);
    }
}
