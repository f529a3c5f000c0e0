//! The few dense operations in which a large fit spends its time.

use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn};

use super::vector::add_scaled;

/// nalgebra factors and solves a column at a time. Halving a matrix down to this size leaves most of the work to
/// matrix products, which are several times as fast.
const BLOCK: usize = 24;

/// Adds `factor` times a block of XXᵀ to the same block of `sum`. X has as many rows as `sum`, and is listed column by column.
pub fn add_outer(sum: &mut DMatrix<f64>, factor: f64, listed: &[f64], rows: Range<usize>, columns: Range<usize>) {
    if rows.is_empty() {
        return;
    }
    let (height, width) = (sum.nrows(), listed.len() / sum.nrows());
    let transposed = DMatrixView::<f64, Dyn, Dyn>::from_slice_with_strides(listed, width, height, height, 1);
    let left = DMatrixView::from_slice(listed, height, width);
    let mut block = sum.view_range_mut(rows.clone(), columns.clone());
    block.gemm(factor, &left.rows_range(rows), &transposed.columns_range(columns), 1.0);
}

/// A column at a time. nalgebra's `into_owned` goes cell by cell, which takes several times as long.
pub fn copy_of(block: DMatrixView<f64>) -> DMatrix<f64> {
    let mut cells = Vec::with_capacity(block.len());
    block.column_iter().for_each(|column| cells.extend_from_slice(column.as_slice()));
    DMatrix::from_vec(block.nrows(), block.ncols(), cells)
}

/// The lower triangle L of a positive definite matrix LLᵀ.
pub struct Cholesky(DMatrix<f64>);

impl Cholesky {
    /// Where rounding has left the matrix short of positive definite, its diagonal is raised until it is.
    pub fn of(mut matrix: DMatrix<f64>) -> Self {
        let mut lift = 1e-10;
        loop {
            if let Some(factor) = factor(matrix.clone()) {
                return Self(factor);
            }
            assert!(lift < 1e6, "a Gram matrix is not finite");
            matrix.set_diagonal(&matrix.diagonal().map(|value| value + lift * value.abs().max(1.0)));
            lift *= 100.0;
        }
    }

    /// L⁻¹ `right`
    pub fn forward(&self, mut right: DMatrix<f64>) -> DMatrix<f64> {
        solve(self.0.as_view(), right.as_view_mut());
        right
    }

    /// L⁻ᵀ `right`
    pub fn backward(&self, mut right: DMatrix<f64>) -> DMatrix<f64> {
        self.0.tr_solve_lower_triangular_mut(&mut right);
        right
    }
}

/// Only the lower triangle of the matrix is read.
fn factor(mut matrix: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let size = matrix.nrows();
    if size <= BLOCK {
        return matrix.cholesky().map(nalgebra::Cholesky::unpack);
    }
    let (top, bottom) = (..size / 2, size / 2..);
    let first = factor(copy_of(matrix.view_range(top, top)))?;
    let mut coupling = matrix.view_range(bottom.clone(), top).transpose();
    solve(first.as_view(), coupling.as_view_mut());
    let below = coupling.transpose();
    let mut rest = copy_of(matrix.view_range(bottom.clone(), bottom.clone()));
    rest.gemm(-1.0, &below, &coupling, 1.0);
    let second = factor(rest)?;
    matrix.view_range_mut(top, top).copy_from(&first);
    matrix.view_range_mut(top, bottom.clone()).fill(0.0);
    matrix.view_range_mut(bottom.clone(), top).copy_from(&below);
    matrix.view_range_mut(bottom.clone(), bottom).copy_from(&second);
    Some(matrix)
}

/// Of a lower triangle whose diagonal is not zero. It skips the zeros that nalgebra would work through.
pub fn inverse_of_lower(lower: DMatrixView<f64>) -> DMatrix<f64> {
    let (size, lower) = (lower.nrows(), copy_of(lower));
    let mut inverse = DMatrix::identity(size, size);
    for (pivot, below) in lower.as_slice().chunks_exact(size.max(1)).enumerate() {
        let scale = below[pivot].recip();
        for column in inverse.as_mut_slice().chunks_exact_mut(size).take(pivot + 1) {
            let value = scale * column[pivot];
            column[pivot] = value;
            add_scaled(&mut column[pivot + 1..], -value, &below[pivot + 1..]);
        }
    }
    inverse
}

/// Turns `right` into `lower`⁻¹ `right`.
fn solve(lower: DMatrixView<f64>, mut right: DMatrixViewMut<f64>) {
    let size = lower.nrows();
    if right.ncols() <= BLOCK {
        lower.solve_lower_triangular_mut(&mut right);
    } else if size <= BLOCK {
        right.gemm(1.0, &inverse_of_lower(lower), &copy_of(right.as_view()), 0.0);
    } else {
        let (top, bottom) = (..size / 2, size / 2..);
        let (mut first, mut second) = right.rows_range_pair_mut(top, bottom.clone());
        solve(lower.view_range(top, top), first.as_view_mut());
        second.gemm(-1.0, &lower.view_range(bottom.clone(), top), &first, 1.0);
        solve(lower.view_range(bottom.clone(), bottom), second.as_view_mut());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_give_what_nalgebra_does() {
        for size in [1, 24, 25, 131] {
            let root =
                DMatrix::from_fn(size, size + 30, |row, column| ((row * row + 3 * column * row + column) as f64).sin());
            let matrix = &root * root.transpose() + DMatrix::identity(size, size);
            let (ours, theirs) = (Cholesky::of(matrix.clone()), matrix.cholesky().unwrap().unpack());
            assert!((&ours.0 - &theirs).amax() < 1e-9);
            assert!((ours.forward(root.clone()) - theirs.solve_lower_triangular(&root).unwrap()).amax() < 1e-9);
        }
    }
}
