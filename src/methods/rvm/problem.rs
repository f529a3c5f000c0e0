//! What an RVM is given, and what it finds.

use nalgebra::{DMatrix, DVector};

/// A regression, as inner products.
pub struct Problem<'a> {
    pub rows: usize,
    /// yᵀy
    pub energy: f64,
    /// φⱼᵀy for each basis.
    pub projections: &'a [f64],
    /// φⱼᵀφⱼ for each basis. One of length zero is never chosen.
    pub squared_lengths: &'a [f64],
    /// Writes φⱼᵀφₘ for every m.
    pub gram_row: &'a dyn Fn(usize, &mut [f64]),
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The log evidence, in nats, that a basis must bring to be in the model.
    pub penalty: f64,
    pub max_bases: usize,
}

/// The chosen bases, which may be none, and the Gaussian over their weights.
#[derive(Clone, Debug)]
pub struct Posterior {
    pub bases: Vec<usize>,
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
    /// The variance of the noise.
    pub noise: f64,
}
