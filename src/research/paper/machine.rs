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
    covariance: Vec<f64>,
    noise: f64,
}

impl Machine {
    /// `points` has a row for each project.
    pub fn fit(points: &DMatrix<f64>, efforts: &[f64], width: f64, kernel: &mut Kernel) -> Self {
        let (rows, sharpness) = (efforts.len(), 0.5 / (width * width));
        let squared_lengths = kernel.fill(points, sharpness);
        let projections = kernel.times(efforts);
        let gram_row = |centre: usize, row: &mut [f64]| row.copy_from_slice(&kernel.times(&kernel.basis(centre)));
        let energy = dot(efforts, efforts);
        let problem =
            Problem { rows, energy, projections: &projections, squared_lengths: &squared_lengths, gram_row: &gram_row };
        let posterior = rvm::fit(&problem, Settings { penalty: 0.0, max_bases: MAX_BASES });
        Self {
            sharpness,
            centres: points.select_rows(&posterior.bases).data.into(),
            weights: posterior.mean.data.into(),
            covariance: posterior.covariance.data.into(),
            noise: posterior.noise,
        }
    }

    pub fn predict_mean(&self, point: &[f64]) -> f64 {
        dot(&self.bases(point), &self.weights)
    }

    /// The predictive variance is noise + φᵀΣφ.
    pub fn predict(&self, point: &[f64]) -> ClippedNormal {
        let bases = self.bases(point);
        let mut spread = vec![0.0; bases.len()];
        wide(
            #[inline(always)]
            || {
                self.covariance
                    .chunks_exact(bases.len().max(1))
                    .zip(&bases)
                    .for_each(|(row, basis)| add_scaled(&mut spread, *basis, row))
            },
        );
        ClippedNormal {
            mean: dot(&bases, &self.weights),
            deviation: (self.noise + dot(&spread, &bases).max(0.0)).sqrt(),
        }
    }

    /// The mean at each row of `points`.
    pub fn predict_means(&self, points: &DMatrix<f64>) -> Vec<f64> {
        let (mut means, mut basis) = (vec![0.0; points.nrows()], vec![0.0; points.nrows()]);
        for (index, weight) in self.weights.iter().enumerate() {
            let centre: Vec<_> = self.centres.iter().skip(index).step_by(self.weights.len()).copied().collect();
            gaussians(&centre, points.as_slice(), self.sharpness, &mut basis);
            add_scaled(&mut means, *weight, &basis);
        }
        means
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
