//! Support vector regression with a linear kernel, by coordinate descent on its dual. Effort is z-scored,
//! which gives the paper's grids for C and ε their usual meaning.

use serde::{Deserialize, Serialize};

use super::data::Data;
use crate::stats::random::{Random, shuffled};
use crate::stats::summary::{mean, variance};
use crate::stats::vector::{add_scaled, dot};

const MAX_SWEEPS: usize = 200;
/// In deviations of effort.
const TOLERANCE: f64 = 1e-3;

#[derive(Debug, Serialize, Deserialize)]
pub struct Svr {
    weights: Vec<f64>,
    bias: f64,
}

impl Svr {
    pub fn fit(data: &Data, cost: f64, epsilon: f64, random: &mut Random) -> Self {
        let (centre, spread) =
            (mean(data.efforts.iter().copied()), variance(&data.efforts).sqrt().max(f64::MIN_POSITIVE));
        let (mut svr, mut duals) =
            (Self { weights: vec![0.0; data.dimensions()], bias: 0.0 }, vec![0.0; data.efforts.len()]);
        // The bias is the weight of a feature that is always 1.
        let lengths: Vec<_> = data.points.iter().map(|point| 1.0 + dot(point, point)).collect();
        for _ in 0..MAX_SWEEPS {
            let mut largest_move = 0.0f64;
            for row in shuffled(duals.len(), random) {
                let free = duals[row]
                    + ((data.efforts[row] - centre) / spread - svr.predict(&data.points[row])) / lengths[row];
                let step = (free.abs() - epsilon / lengths[row]).clamp(0.0, cost).copysign(free) - duals[row];
                add_scaled(&mut svr.weights, step, &data.points[row]);
                (duals[row], svr.bias, largest_move) =
                    (duals[row] + step, svr.bias + step, largest_move.max(step.abs() * lengths[row]));
            }
            if largest_move < TOLERANCE {
                break;
            }
        }
        Self { weights: svr.weights.iter().map(|weight| spread * weight).collect(), bias: centre + spread * svr.bias }
    }

    pub fn predict(&self, point: &[f64]) -> f64 {
        self.bias + dot(&self.weights, point)
    }
}
