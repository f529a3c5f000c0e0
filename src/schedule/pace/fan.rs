//! How much is done by each working time, in many scenarios.

use rayon::prelude::*;

use crate::schedule::grid::{KNOTS, Moment, first_passing};

/// The amounts are in order at each knot. So the scenario of one rank is a quantile at every time, and a date and a
/// count are the same curve read in two ways.
#[derive(Clone, Debug)]
pub struct Fan {
    by_knot: Vec<Vec<f32>>,
}

impl Fan {
    /// `amounts` gives each scenario's amount at a knot.
    pub fn new(amounts: impl Fn(usize) -> Vec<f32> + Sync) -> Self {
        let in_order = |knot| {
            let mut amounts = amounts(knot);
            amounts.sort_unstable_by(f32::total_cmp);
            amounts
        };
        let mut by_knot: Vec<_> = (0..KNOTS.len()).into_par_iter().map(in_order).collect();
        for knot in 1..by_knot.len() {
            let (earlier, later) = by_knot.split_at_mut(knot);
            later[0].iter_mut().zip(&earlier[knot - 1]).for_each(|(amount, before)| *amount = amount.max(*before));
        }
        Self { by_knot }
    }

    /// Changes each scenario's amounts. `change` gets its rank too.
    pub fn map(&self, change: impl Fn(usize, f64) -> f64 + Sync) -> Self {
        let changed = |(rank, amount): (usize, &f32)| change(rank, f64::from(*amount)) as f32;
        Self::new(|knot| self.by_knot[knot].iter().enumerate().map(changed).collect())
    }

    pub fn scenarios(&self) -> usize {
        self.by_knot[0].len()
    }

    /// In the scenario of this rank, from the slowest.
    pub fn amount(&self, rank: usize, at: Moment) -> f64 {
        at.read(|knot| self.by_knot[knot][rank])
    }

    pub fn quantile(&self, probability: f64, at: Moment) -> f64 {
        self.amount(rank_of(probability, self.scenarios()), at)
    }

    /// That of at least this amount.
    pub fn chance(&self, amount: f64, at: Moment) -> f64 {
        let short = first_passing(self.scenarios(), |rank| self.amount(rank, at) >= amount);
        (self.scenarios() - short) as f64 / self.scenarios() as f64
    }
}

/// The place of a quantile among so many ordered values.
pub fn rank_of(probability: f64, count: usize) -> usize {
    ((probability * count as f64).ceil() as usize).clamp(1, count) - 1
}
