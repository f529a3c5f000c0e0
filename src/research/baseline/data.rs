//! Projects as rows of numbers, which is how the baselines learn.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Data {
    pub points: Vec<Vec<f64>>,
    pub efforts: Vec<f64>,
}

impl Data {
    pub fn dimensions(&self) -> usize {
        self.points.first().map_or(0, Vec::len)
    }

    /// With a row for each point.
    pub fn matrix(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.points.len(), self.dimensions(), |row, axis| self.points[row][axis])
    }
}
