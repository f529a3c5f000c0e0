//! The shape of errors, in spreads: a quantile function that is a Student's t on a short history,
//! and follows the errors themselves, side by side, as far into each tail as there are enough of them.

use serde::{Deserialize, Serialize};
use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};

use crate::stats::logistic;
use crate::stats::random::spaced;
use crate::stats::summary::{effective_count, mean, weighted_mean};

/// Knots lie this far apart in log odds. Past the last, at one in 1,100, the tails are exponential.
const STEP: f64 = 0.25;
const MIDDLE: usize = 28;
const KNOTS: usize = 2 * MIDDLE + 1;
/// Degrees of freedom to choose from, each with the log of its prior odds.
const TAILS: [(f64, f64); 5] = [(3.0, -2.0), (4.5, -1.0), (7.0, 0.0), (12.0, 0.0), (40.0, 0.0)];
/// The largest outlier may be a typing error, so it counts as half a project, and as no more likely than this.
const MAX_LONE_OUTLIER: f64 = 0.007;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shape {
    knots: Vec<f64>,
}

/// An error and its weight.
pub type Weighted = (f64, f64);

fn log_odds(knot: usize) -> f64 {
    (knot as f64 - MIDDLE as f64) * STEP
}

impl Shape {
    /// The Student's t that fits best, with heavier tails the fewer the errors.
    pub fn student(errors: &[Weighted]) -> Self {
        let mut errors: Vec<_> = spaced(errors.len(), 4_000).map(|index| errors[index]).collect();
        errors.resize(errors.len().max(4), (1.0, 1.0));
        let count = effective_count(errors.iter().map(|(_, weight)| *weight));
        let student =
            |scale: f64, freedom: f64| StudentsT::new(0.0, scale.max(0.05), freedom).expect("both are positive");
        let fits = TAILS.map(|(freedom, prior)| {
            let refit = |square: f64, _| {
                let pulled = |error: f64| error * error * (freedom + 1.0) / (freedom + error * error / square);
                weighted_mean(errors.iter().map(|&(error, weight)| (pulled(error), weight))).max(1e-6)
            };
            let scale = (0..12).fold(1.0, refit).sqrt();
            let peak = student(scale, freedom).ln_pdf(0.0);
            let fall = |error: f64| (freedom + 1.0) / 2.0 * ((error / scale).powi(2) / freedom).ln_1p();
            (
                prior + count * (peak - weighted_mean(errors.iter().map(|&(error, weight)| (fall(error), weight)))),
                scale,
                freedom,
            )
        });
        let (_, scale, freedom) = fits.into_iter().fold(fits[0], |best, fit| if fit.0 > best.0 { fit } else { best });
        let predictive = student(scale, 1.0 / (1.0 / freedom + 1.0 / (count - 1.0).max(2.0)));
        let upper: Vec<_> = (MIDDLE + 1..KNOTS).map(|knot| predictive.inverse_cdf(logistic(log_odds(knot)))).collect();
        let knots = upper.iter().rev().map(|knot| -knot).chain([0.0]).chain(upper.iter().copied()).collect();
        Self { knots }
    }

    /// This shape, moved toward the errors' own quantiles. A quantile moves half way when `stiffness` errors lie beyond it.
    pub fn adapted(&self, errors: &[Weighted], stiffness: f64) -> Self {
        let seen = Empirical::of(errors);
        let mut knots = self.knots.clone();
        for side in [(MIDDLE..KNOTS).collect::<Vec<_>>(), (0..MIDDLE).rev().collect()] {
            // Where the errors run out, the tail keeps the stretch that they last showed.
            let mut stretch = 1.0;
            for knot in side {
                let beyond = seen.count * logistic(-log_odds(knot).abs());
                let trust = if beyond < 1.0 { 0.0 } else { beyond / (beyond + stiffness) };
                knots[knot] = trust * seen.smoothed(log_odds(knot)) + (1.0 - trust) * stretch * self.knots[knot];
                if trust > 0.5 && log_odds(knot).abs() >= 2.0 && self.knots[knot].abs() > 0.1 {
                    stretch = (knots[knot] / self.knots[knot]).clamp(0.3, 3.0);
                }
            }
        }
        for knot in 1..=MIDDLE {
            knots[MIDDLE + knot] = knots[MIDDLE + knot].max(knots[MIDDLE + knot - 1] + 1e-3);
            knots[MIDDLE - knot] = knots[MIDDLE - knot].min(knots[MIDDLE - knot + 1] - 1e-3);
        }
        Self { knots }
    }

    /// This shape, with each tail moved out until it reaches the outliers as often as they occurred.
    /// `total` is the weight of all errors, and a fitted tail keeps its slope beyond each outlier.
    pub fn reaching(&self, outliers: &[Weighted], total: f64) -> Self {
        let mut knots = self.knots.clone();
        for sign in [1.0, -1.0] {
            let mut side: Vec<_> = outliers.iter().filter(|(error, _)| sign * error > 0.0).collect();
            side.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
            let (mut beyond, mut shifts) = (0.0, [0.0f64; KNOTS]);
            for (rank, &(error, weight)) in side.into_iter().enumerate() {
                beyond += if rank == 0 { (0.5 * weight / total).min(MAX_LONE_OUTLIER) } else { weight / total };
                let start = (1.0 / beyond - 1.0).ln().min(log_odds(KNOTS - 2));
                let shortfall = sign * (error - self.error(sign * start));
                for knot in (0..KNOTS).filter(|&knot| sign * log_odds(knot) >= start.max(STEP)) {
                    shifts[knot] = shifts[knot].max(shortfall);
                }
            }
            knots.iter_mut().zip(shifts).for_each(|(knot, shift)| *knot += sign * shift);
        }
        Self { knots }
    }

    /// The quantile at a probability with these log odds.
    pub fn error(&self, log_odds: f64) -> f64 {
        let place = log_odds.clamp(-40.0, 40.0) / STEP + MIDDLE as f64;
        let below = (place as usize).min(KNOTS - 2);
        self.knots[below] + (place - below as f64) * (self.knots[below + 1] - self.knots[below])
    }

    /// The log odds of this error or less.
    pub fn log_odds(&self, error: f64) -> f64 {
        let below = self.knots.partition_point(|knot| *knot <= error).clamp(1, KNOTS - 1) - 1;
        log_odds(below) + STEP * (error - self.knots[below]) / (self.knots[below + 1] - self.knots[below])
    }
}

/// Errors in order, each with the chance that a new one falls below it.
struct Empirical {
    ranked: Vec<(f64, f64)>,
    count: f64,
}

impl Empirical {
    fn of(errors: &[Weighted]) -> Self {
        let count = effective_count(errors.iter().map(|(_, weight)| *weight));
        let total: f64 = errors.iter().map(|(_, weight)| weight).sum();
        let mut ranked = errors.to_vec();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut below = 0.0;
        for (_, weight) in &mut ranked {
            below += *weight;
            // With equal weights the k-th of n is at k / (n + 1).
            *weight = ((below - *weight / 2.0) / total * count + 0.5) / (count + 1.0);
        }
        Self { ranked, count }
    }

    fn smoothed(&self, log_odds: f64) -> f64 {
        let reach = 1.5 / self.count.max(8.0).cbrt();
        mean([-1.0, -0.5, 0.0, 0.5, 1.0].map(|step| self.quantile(logistic(log_odds + step * reach))))
    }

    fn quantile(&self, probability: f64) -> f64 {
        let above = self.ranked.partition_point(|(_, chance)| *chance < probability);
        match (self.ranked.get(above.wrapping_sub(1)), self.ranked.get(above)) {
            (Some((low, from)), Some((high, to))) => low + (high - low) * (probability - from) / (to - from),
            (Some((only, _)), None) | (None, Some((only, _))) => *only,
            (None, None) => 0.0,
        }
    }
}
