//! The few dense operations in which a large fit spends its time.

use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn};

use super::vector::add_scaled;

/// nalgebra factors and solves a column at a time. Halving a matrix down to this size leaves most of the work to
/// matrix products, which are several times as fast.
const BLOCK: usize = 24;
/// nalgebra has no fast product for so few.
const FEW_COLUMNS: usize = 5;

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
            let mut lower = matrix.clone();
            if factor(lower.as_view_mut()).is_some() {
                return Self(lower);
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

/// Turns the matrix into L. Only its lower triangle is read.
fn factor(mut matrix: DMatrixViewMut<f64>) -> Option<()> {
    let size = matrix.nrows();
    if size <= BLOCK {
        return copy_of(matrix.as_view()).cholesky().map(|factor| matrix.copy_from(&factor.unpack()));
    }
    let (top, bottom) = (..size / 2, size / 2..);
    let (mut left, mut right) = matrix.columns_range_pair_mut(top, bottom.clone());
    let (mut first, mut below) = left.rows_range_pair_mut(top, bottom.clone());
    let (mut beside, mut rest) = right.rows_range_pair_mut(top, bottom);
    factor(first.as_view_mut())?;
    below.transpose_to(&mut beside);
    solve(first.as_view(), beside.as_view_mut());
    beside.transpose_to(&mut below);
    rest.gemm(-1.0, &below, &beside, 1.0);
    beside.fill(0.0);
    factor(rest)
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

/// Turns `right` into `lower`⁻¹ `right`. Zeros above its diagonal stay zeros, and cost next to nothing.
fn solve(lower: DMatrixView<f64>, mut right: DMatrixViewMut<f64>) {
    let size = lower.nrows();
    if size > BLOCK && right.ncols() > FEW_COLUMNS {
        let (top, bottom) = (..size / 2, size / 2..);
        let (mut first, mut second) = right.rows_range_pair_mut(top, bottom.clone());
        let is_zero = |column: &usize| first.column(*column).as_slice().iter().all(|value| *value == 0.0);
        let filled = ..(0..first.ncols()).rfind(|column| !is_zero(column)).map_or(0, |last| last + 1);
        let mut first = first.columns_range_mut(filled);
        solve(lower.view_range(top, top), first.as_view_mut());
        second.columns_range_mut(filled).gemm(-1.0, &lower.view_range(bottom.clone(), top), &first, 1.0);
        solve(lower.view_range(bottom.clone(), bottom), second.as_view_mut());
    } else if right.ncols() > BLOCK {
        right.gemm(1.0, &inverse_of_lower(lower), &copy_of(right.as_view()), 0.0);
    } else {
        lower.solve_lower_triangular_mut(&mut right);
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
            let late = DMatrix::from_fn(size, 30, |row, _| f64::from(row + 1 == size));
            for right in [root.lower_triangle(), root.columns(0, 9).into(), late, root] {
                assert!((ours.forward(right.clone()) - theirs.solve_lower_triangular(&right).unwrap()).amax() < 1e-9);
            }
        }
    }
}
