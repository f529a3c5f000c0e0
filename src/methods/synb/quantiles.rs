//! A quantile function as a table. It is linear in log odds between its knots, and past them.

use serde::{Deserialize, Serialize};

/// The knots are this far apart in log odds, and there are so many to each side of the median.
pub const STEP: f64 = 0.25;
pub const SIDE: usize = 28;
/// Each knot lies at least this far above the one before, so that the function has an inverse.
const LEAST_RISE: f64 = 1e-5;
/// The log odds that a normal draw lies below one standard deviation.
const ONE_DEVIATION: f64 = 1.668;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quantiles {
    knots: Vec<f64>,
}

fn log_odds_of(knot: usize) -> f64 {
    (knot as f64 - SIDE as f64) * STEP
}

pub fn knot_log_odds() -> impl Iterator<Item = f64> {
    (0..2 * SIDE + 1).map(log_odds_of)
}

impl Quantiles {
    /// From the lowest. Where they do not rise, they are moved away from the median.
    pub fn from_knots(knots: impl Iterator<Item = f64>) -> Self {
        let mut knots: Vec<_> = knots.collect();
        for step in 1..=SIDE {
            knots[SIDE + step] = knots[SIDE + step].max(knots[SIDE + step - 1] + LEAST_RISE);
            knots[SIDE - step] = knots[SIDE - step].min(knots[SIDE - step + 1] - LEAST_RISE);
        }
        Self { knots }
    }

    /// From the quantile at each knot's log odds.
    pub fn from_fn(quantile: impl FnMut(f64) -> f64) -> Self {
        Self::from_knots(knot_log_odds().map(quantile))
    }

    /// `change` gets each knot's log odds and value.
    pub fn map(&self, change: impl Fn(f64, f64) -> f64) -> Self {
        Self::from_knots(knot_log_odds().zip(&self.knots).map(|(log_odds, knot)| change(log_odds, *knot)))
    }

    /// Moves each quantile this share of the way to the other's.
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        Self::from_knots(self.knots.iter().zip(&other.knots).map(|(own, other)| own + share * (other - own)))
    }

    pub fn knots(&self) -> &[f64] {
        &self.knots
    }

    /// Past the log odds `start`, it stays below the line of this slope. Past the last knot, it is no steeper.
    pub fn rising_at_most(mut self, slope: f64, start: f64) -> Self {
        let from = self.at(start);
        for (knot, value) in self.knots.iter_mut().enumerate().filter(|(knot, _)| log_odds_of(*knot) > start) {
            *value = value.min(from + slope * (log_odds_of(knot) - start));
        }
        self.knots[2 * SIDE] = self.knots[2 * SIDE].min(self.knots[2 * SIDE - 1] + slope * STEP);
        self
    }

    pub fn median(&self) -> f64 {
        self.knots[SIDE]
    }

    /// The standard deviation of a normal distribution whose middle two thirds are as wide.
    pub fn spread(&self) -> f64 {
        (self.at(ONE_DEVIATION) - self.at(-ONE_DEVIATION)) / 2.0
    }

    /// The quantile at a probability with these log odds.
    pub fn at(&self, log_odds: f64) -> f64 {
        let place = log_odds.clamp(-40.0, 40.0) / STEP + SIDE as f64;
        let below = (place as usize).min(2 * SIDE - 1);
        self.knots[below] + (place - below as f64) * (self.knots[below + 1] - self.knots[below])
    }

    /// The log odds of this value or less.
    pub fn log_odds(&self, value: f64) -> f64 {
        let below = self.knots.partition_point(|knot| *knot <= value).clamp(1, 2 * SIDE) - 1;
        let within = (value - self.knots[below]) / (self.knots[below + 1] - self.knots[below]);
        log_odds_of(below) + STEP * within
    }
}
