//! One RVM with a Gaussian basis on each project and no bias (Eq. 1 and 2).

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use crate::methods::distribution::ClippedNormal;
use crate::methods::rvm::{self, Problem, Settings};
use crate::stats::vector::{add_scaled, decay, dot, squared_distances, wide};

/// Only a width so small that each project stands alone reaches this many.
const MAX_BASES: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    /// 1 / 2c²
    sharpness: f64,
    /// The relevance vectors, axis by axis.
    centres: Vec<f64>,
    weights: Vec<f64>,
    /// The lower triangle, row by row. Models that were stored earlier have the whole square.
    covariance: Vec<f64>,
    noise: f64,
}

impl Machine {
    /// `points` has a row for each project.
    pub fn fit(points: &DMatrix<f64>, efforts: &[f64], width: f64) -> Self {
        let (rows, sharpness) = (efforts.len(), 0.5 / (width * width));
        let (kernel, squared_lengths) = Kernel::new(points, sharpness);
        let projections = kernel.times(efforts);
        let gram_row = |centre: usize, row: &mut [f64]| row.copy_from_slice(&kernel.times(&kernel.basis(centre)));
        let energy = dot(efforts, efforts);
        let problem =
            Problem { rows, energy, projections: &projections, squared_lengths: &squared_lengths, gram_row: &gram_row };
        let posterior = rvm::fit(&problem, Settings { penalty: 0.0, max_bases: MAX_BASES });
        let (count, covariance) = (posterior.bases.len(), &posterior.covariance);
        Self {
            sharpness,
            centres: points.select_rows(&posterior.bases).data.into(),
            weights: posterior.mean.data.into(),
            covariance: (0..count).flat_map(|row| (0..=row).map(move |other| covariance[(other, row)])).collect(),
            noise: posterior.noise,
        }
    }

    pub fn predict_mean(&self, point: &[f64]) -> f64 {
        dot(&self.bases(point), &self.weights)
    }

    /// The predictive variance is noise + φᵀΣφ.
    pub fn predict(&self, point: &[f64]) -> ClippedNormal {
        let bases = self.bases(point);
        let half_variance = wide(
            #[inline(always)]
            || {
                let mut sum = 0.0;
                for (row, basis) in bases.iter().enumerate() {
                    let covariances = self.covariances(row);
                    sum += basis * (dot(covariances, &bases[..=row]) - 0.5 * covariances[row] * basis);
                }
                sum
            },
        );
        self.with_noise(dot(&bases, &self.weights), 2.0 * half_variance)
    }

    /// Those of a weight with the weights before it, and with itself.
    #[inline(always)]
    fn covariances(&self, row: usize) -> &[f64] {
        let count = self.weights.len();
        let start = if self.covariance.len() == count * count { row * count } else { row * (row + 1) / 2 };
        &self.covariance[start..=start + row]
    }

    /// The mean at each row of `points`, and the whole prediction at the `chosen` ones.
    pub fn predict_all(&self, points: &DMatrix<f64>, chosen: &[usize]) -> (Vec<f64>, Vec<ClippedNormal>) {
        let (count, rows) = (self.weights.len(), points.nrows());
        let (mut means, mut basis) = (vec![0.0; rows], vec![0.0; rows]);
        let mut at_chosen = Vec::with_capacity(count * chosen.len());
        for (index, weight) in self.weights.iter().enumerate() {
            let centre: Vec<_> = self.centres.iter().skip(index).step_by(count).copied().collect();
            gaussians(&centre, points.as_slice(), self.sharpness, &mut basis);
            add_scaled(&mut means, *weight, &basis);
            at_chosen.extend(chosen.iter().map(|&row| basis[row]));
        }
        let bases = DMatrix::from_vec(chosen.len(), count, at_chosen);
        let spread = &bases * DMatrix::from_fn(count, count, |a, b| self.covariances(a.max(b))[a.min(b)]);
        let variances = spread.component_mul(&bases).column_sum();
        let predictions = chosen.iter().zip(&variances).map(|(&row, variance)| self.with_noise(means[row], *variance));
        let predictions = predictions.collect();
        (means, predictions)
    }

    fn with_noise(&self, mean: f64, variance: f64) -> ClippedNormal {
        ClippedNormal { mean, deviation: (self.noise + variance.max(0.0)).sqrt() }
    }

    fn bases(&self, point: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.weights.len()];
        gaussians(point, &self.centres, self.sharpness, &mut values);
        values
    }
}

/// Eq. 2, between one point and others that are listed axis by axis.
fn gaussians(point: &[f64], others: &[f64], sharpness: f64, out: &mut [f64]) {
    wide(
        #[inline(always)]
        || {
            squared_distances(point, others, out);
            out.iter_mut().for_each(|value| *value = decay(sharpness * *value));
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    /// At the centres' midpoint both bases are e⁻¹, so the variance is 1 + (4 + 2 × 3 + 5) e⁻².
    #[test]
    fn a_covariance_may_be_stored_as_a_triangle_or_a_square() {
        for covariance in [vec![4.0, 3.0, 5.0], vec![4.0, 3.0, 3.0, 5.0]] {
            let machine =
                Machine { sharpness: 1.0, centres: vec![-1.0, 1.0], weights: vec![2.0, 6.0], covariance, noise: 1.0 };
            for found in [machine.predict(&[0.0]), machine.predict_all(&DMatrix::zeros(1, 1), &[0]).1[0]] {
                assert!((found.mean - 8.0 / 1f64.exp()).abs() < 1e-9);
                assert!((found.deviation.powi(2) - 1.0 - 15.0 / 2f64.exp()).abs() < 1e-9);
            }
        }
    }
}
