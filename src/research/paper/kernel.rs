//! The matrix of Gaussian bases between a bag's projects, where a fit spends most of its time.
//!
//! It is symmetric, so only its lower triangle L is kept, with the diagonal halved: K = L + Lᵀ.

use nalgebra::DMatrix;
use pulp::{Arch, Simd, WithSimd};

use crate::stats::vector::{add_scaled, decay, dot, wide};

/// One line of the processor's cache. Loads that straddle two take twice as long.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([f64; LINE]);

const LINE: usize = 8;

fn in_lines(values: &[f64]) -> Vec<Line> {
    let mut lines = vec![Line::default(); values.len().div_ceil(LINE)];
    flat_mut(&mut lines)[..values.len()].copy_from_slice(values);
    lines
}

fn flat(lines: &[Line]) -> &[f64] {
    bytemuck::cast_slice(lines)
}

fn flat_mut(lines: &mut [Line]) -> &mut [f64] {
    bytemuck::cast_slice_mut(lines)
}

/// Kept between fits for its memory.
#[derive(Default)]
pub struct Kernel {
    /// Each goes as far as the diagonal, and is filled up to whole lines with zeros.
    rows: Vec<Vec<Line>>,
}

impl Kernel {
    /// Eq. 2, between the rows of `points`. `sharpness` is 1 / 2c². Gives each basis's squared length.
    pub fn fill(&mut self, points: &DMatrix<f64>, sharpness: f64) -> Vec<f64> {
        self.rows.resize(points.nrows(), Vec::new());
        let axes: Vec<_> = points.column_iter().map(|axis| in_lines(axis.as_slice())).collect();
        // The squares of the diagonal's two halves add up to only half of its square.
        let mut squared_lengths = vec![0.5; points.nrows()];
        wide(
            #[inline(always)]
            || {
                for (index, row) in self.rows.iter_mut().enumerate() {
                    row.clear();
                    row.resize(index / LINE + 1, Line::default());
                    let row = flat_mut(row);
                    for axis in axes.iter().map(|axis| flat(axis)) {
                        let own = axis[index];
                        row.iter_mut().zip(axis).for_each(|(sum, other)| *sum += (own - other) * (own - other));
                    }
                    row.iter_mut().for_each(|value| *value = decay(sharpness * *value));
                    row[index..].fill(0.0);
                    row[index] = 0.5;
                    squared_lengths[index] += dot(row, row);
                    squared_lengths.iter_mut().zip(row).for_each(|(length, value)| *length += value.powi(2));
                }
            },
        );
        squared_lengths
    }

    /// One basis, at every project.
    pub fn basis(&self, centre: usize) -> Vec<f64> {
        let after = self.rows[centre + 1..].iter().map(|row| flat(row)[centre]);
        flat(&self.rows[centre])[..centre].iter().copied().chain([1.0]).chain(after).collect()
    }

    /// K `vector`: the inner product of each basis with it.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        Arch::new().dispatch(Product { rows: &self.rows, vector: &in_lines(vector) })
    }
}

/// L and Lᵀ times a vector, in one pass over L. The compiler does not vectorise this by itself.
struct Product<'a> {
    rows: &'a [Vec<Line>],
    vector: &'a [Line],
}

impl WithSimd for Product<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let (mut across, mut down) = (vec![0.0; self.rows.len()], vec![Line::default(); self.vector.len()]);
        let (others, down_lanes) = (S::as_simd_f64s(flat(self.vector)).0, S::as_mut_simd_f64s(flat_mut(&mut down)).0);
        for ((row, across), own) in self.rows.iter().zip(&mut across).zip(flat(self.vector)) {
            let (own, mut sum) = (simd.splat_f64s(*own), simd.splat_f64s(0.0));
            for ((values, others), down) in S::as_simd_f64s(flat(row)).0.iter().zip(others).zip(&mut *down_lanes) {
                sum = simd.add_f64s(sum, simd.mul_f64s(*values, *others));
                *down = simd.mul_add_e_f64s(*values, own, *down);
            }
            *across = simd.reduce_sum_f64s(sum);
        }
        add_scaled(&mut across, 1.0, flat(&down));
        across
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;

    #[test]
    fn agrees_with_the_whole_matrix_at_every_size() {
        let mut kernel = Kernel::default();
        for rows in (1..30).rev() {
            let points = DMatrix::from_fn(rows, 3, |row, axis| ((row * 7 + axis * 3) % 11) as f64 / 4.0);
            let whole =
                DMatrix::from_fn(rows, rows, |a, b| (-0.3 * (points.row(a) - points.row(b)).norm_squared()).exp());
            let vector = DVector::from_fn(rows, |row, _| 1.0 - row as f64 / 9.0);
            let squared_lengths = kernel.fill(&points, 0.3);
            assert!((DVector::from(kernel.times(vector.as_slice())) - &whole * vector).amax() < 1e-8);
            assert!((DVector::from(squared_lengths) - (&whole * &whole).diagonal()).amax() < 1e-8);
            assert!((DVector::from(kernel.basis(rows / 2)) - whole.column(rows / 2)).amax() < 1e-9);
        }
    }
}
