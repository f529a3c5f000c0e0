//! Least squares. Directions that the data do not determine get no weight, so collinear columns do no harm.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::data::Data;
use super::design::Transform;
use crate::methods::distribution::ByQuantiles;
use crate::stats::summary::{mean, variance};

/// A direction with less than this share of the largest one's variance counts as undetermined.
const NEGLIGIBLE: f64 = 1e-10;
/// Far from the data, a line on logarithms can predict any effort at all.
const MAX_OVER_LARGEST: f64 = 100.0;

#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    transform: Transform,
    centre: DVector<f64>,
    level: f64,
    slopes: DVector<f64>,
    /// The pseudo-inverse of XᵀX.
    inverse: DMatrix<f64>,
    rows: f64,
    freedom: f64,
    noise: f64,
    ceiling: f64,
}

impl Line {
    pub fn fit(data: &Data, transform: Transform) -> Self {
        let targets: Vec<_> = data.efforts.iter().map(|effort| transform.apply(*effort)).collect();
        let (mut design, level) = (data.matrix(), mean(targets.iter().copied()));
        let centre = DVector::from_iterator(design.ncols(), design.column_iter().map(|axis| axis.mean()));
        design.column_iter_mut().zip(&centre).for_each(|(mut axis, centre)| axis.add_scalar_mut(-centre));
        let (inverse, rank) = pseudo_inverse(design.transpose() * &design);
        let centred = DVector::from_iterator(targets.len(), targets.iter().map(|target| target - level));
        let slopes = &inverse * design.tr_mul(&centred);
        let (rows, freedom) = (targets.len() as f64, targets.len() as f64 - rank as f64 - 1.0);
        // With no freedom left the residuals are zero, and say nothing.
        let noise =
            if freedom >= 1.0 { (centred - design * &slopes).norm_squared() / freedom } else { variance(&targets) };
        let ceiling = MAX_OVER_LARGEST * data.efforts.iter().copied().fold(0.0, f64::max);
        Self { transform, centre, level, slopes, inverse, rows, freedom: freedom.max(1.0), noise, ceiling }
    }

    pub fn predict(&self, point: &[f64]) -> f64 {
        self.transform.undo(self.level + self.slopes.dot(&self.centred(point))).min(self.ceiling)
    }

    /// The classical prediction interval, on the transformed scale.
    pub fn around(&self, point: &[f64], estimate: f64) -> ByQuantiles {
        let (point, transform) = (self.centred(point), self.transform);
        let scale = (self.noise * (1.0 + 1.0 / self.rows + (&self.inverse * &point).dot(&point).max(0.0))).sqrt();
        let (student, centre) =
            (StudentsT::new(0.0, 1.0, self.freedom).expect("the freedom is at least 1"), transform.apply(estimate));
        ByQuantiles::new(move |probability| {
            transform.undo(centre + scale * student.inverse_cdf(probability.clamp(1e-9, 1.0 - 1e-9)))
        })
    }

    fn centred(&self, point: &[f64]) -> DVector<f64> {
        DVector::from_column_slice(point) - &self.centre
    }
}

/// With the rank.
fn pseudo_inverse(gram: DMatrix<f64>) -> (DMatrix<f64>, usize) {
    if gram.is_empty() {
        return (gram, 0);
    }
    let mut eigen = gram.symmetric_eigen();
    let least = NEGLIGIBLE * eigen.eigenvalues.max().max(1.0);
    eigen.eigenvalues.apply(|value| *value = if *value > least { value.recip() } else { 0.0 });
    (eigen.recompose(), eigen.eigenvalues.iter().filter(|value| **value > 0.0).count())
}
