//! The few dense operations in which a large fit spends its time.

use nalgebra::{DMatrix, DMatrixView};

/// `first * secondᵀ`
pub fn outer(first: DMatrixView<f64>, second: DMatrixView<f64>) -> DMatrix<f64> {
    first * second.transpose()
}

/// The lower triangle L of a positive definite matrix LLᵀ.
pub struct Cholesky(DMatrix<f64>);

impl Cholesky {
    /// Where rounding has left the matrix short of positive definite, its diagonal is raised until it is.
    pub fn of(mut matrix: DMatrix<f64>) -> Self {
        let mut lift = 1e-10;
        loop {
            if let Some(factor) = matrix.clone().cholesky() {
                return Self(factor.unpack());
            }
            assert!(lift < 1e6, "a Gram matrix is not finite");
            matrix.set_diagonal(&matrix.diagonal().map(|value| value + lift * value.abs().max(1.0)));
            lift *= 100.0;
        }
    }

    /// L⁻¹ `right`
    pub fn forward(&self, mut right: DMatrix<f64>) -> DMatrix<f64> {
        self.0.solve_lower_triangular_mut(&mut right);
        right
    }

    /// L⁻ᵀ `right`
    pub fn backward(&self, mut right: DMatrix<f64>) -> DMatrix<f64> {
        self.0.tr_solve_lower_triangular_mut(&mut right);
        right
    }

    /// (LLᵀ)⁻¹
    pub fn inverse(&self) -> DMatrix<f64> {
        let root = self.forward(DMatrix::identity(self.0.nrows(), self.0.nrows()));
        root.transpose() * root
    }
}
