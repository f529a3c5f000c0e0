//! The matrix of Gaussian bases between a bag's projects, where a fit spends most of its time.
//!
//! It is symmetric, so only its lower triangle L is kept, with the diagonal halved: K = L + Lᵀ. Its values are rounded
//! to single precision, so that it fits in the processor's cache. All sums of them are in double precision.

use std::array::from_fn;

use nalgebra::DMatrix;
use pulp::{Arch, Simd, WithSimd};

use crate::stats::vector::decay;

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

/// A square of L, row by row.
type Tile = [[f32; LINE]; LINE];

/// e^-x is cut off here, where single precision still has all its digits.
const MAX_EXPONENT: f64 = 80.0;

pub struct Kernel {
    size: usize,
    /// Each is a line's worth of rows. It goes as far as the diagonal, and is filled up to whole tiles with zeros.
    bands: Vec<Vec<Tile>>,
}

impl Kernel {
    /// Eq. 2, between the rows of `points`. `sharpness` is 1 / 2c². Also gives each basis's squared length.
    pub fn new(points: &DMatrix<f64>, sharpness: f64) -> (Self, Vec<f64>) {
        let size = points.nrows();
        let mut kernel = Self { size, bands: vec![Vec::new(); size.div_ceil(LINE)] };
        let axes: Vec<_> = points.column_iter().map(|axis| in_lines(axis.as_slice())).collect();
        let half_squares = &in_lines((points.component_mul(points).column_sum() / 2.0).as_slice());
        let squared_lengths =
            Arch::new().dispatch(Filling { kernel: &mut kernel, axes: &axes, half_squares, sharpness });
        // The squares of the diagonal's two halves add up to only half of its square.
        (kernel, flat(&squared_lengths)[..size].iter().map(|length| length + 0.5).collect())
    }

    /// One basis, at every project.
    pub fn basis(&self, centre: usize) -> Vec<f64> {
        let (band, within, mut basis) = (centre / LINE, centre % LINE, vec![Line::default(); self.bands.len()]);
        for (line, tile) in basis.iter_mut().zip(&self.bands[band]) {
            line.0 = from_fn(|lane| tile[within][lane].into());
        }
        for (line, tiles) in basis.iter_mut().zip(&self.bands).skip(band) {
            line.0 = from_fn(|lane| line.0[lane] + f64::from(tiles[band][lane][within]));
        }
        flat(&basis)[..self.size].to_vec()
    }

    /// K `vector`: the inner product of each basis with it.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        flat(&Arch::new().dispatch(Product { bands: &self.bands, vector: &in_lines(vector) }))[..self.size].to_vec()
    }
}

/// Works out L. The compiler does not vectorise this by itself, nor the product below.
struct Filling<'a> {
    kernel: &'a mut Kernel,
    axes: &'a [Vec<Line>],
    /// ‖a‖² / 2 for each point. Half of a squared distance is then ‖a‖² / 2 + ‖b‖² / 2 − a · b.
    half_squares: &'a [Line],
    sharpness: f64,
}

impl WithSimd for Filling<'_> {
    /// The sum of squares of each row and its column.
    type Output = Vec<Line>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Line> {
        let Kernel { size, bands } = self.kernel;
        let mut squares = vec![Line::default(); bands.len()];
        for (index, band) in bands.iter_mut().enumerate() {
            band.resize(index + 1, Tile::default());
            let mut across = [simd.splat_f64s(0.0); LINE];
            for (other, tile) in band.iter_mut().enumerate() {
                let mut values = [Line::default(); LINE];
                for part in 0..LINE / S::F64_LANES {
                    let mut sums = [lanes::<S>(&self.half_squares[other])[part]; LINE];
                    for (sum, own) in sums.iter_mut().zip(&self.half_squares[index].0) {
                        *sum = simd.add_f64s(*sum, simd.splat_f64s(*own));
                    }
                    for axis in self.axes {
                        let (own, others) = (&axis[index].0, simd.neg_f64s(lanes::<S>(&axis[other])[part]));
                        for row in 0..LINE {
                            sums[row] = simd.mul_add_e_f64s(simd.splat_f64s(own[row]), others, sums[row]);
                        }
                    }
                    (0..LINE).for_each(|row| lanes_mut::<S>(&mut values[row])[part] = sums[row]);
                }
                for (rounded, half_distance) in tile.as_flattened_mut().iter_mut().zip(flat(&values)) {
                    let exponent = (2.0 * self.sharpness * half_distance).abs();
                    *rounded = decay(if exponent < MAX_EXPONENT { exponent } else { MAX_EXPONENT }) as f32;
                }
                tile[LINE.min(*size - index * LINE)..].fill([0.0; LINE]);
                for (row, values) in tile.iter_mut().enumerate().filter(|_| other == index) {
                    values[row..].fill(0.0);
                    values[row] = 0.5;
                }
                let values = widened(tile);
                for (part, down) in lanes_mut::<S>(&mut squares[other]).iter_mut().enumerate() {
                    for row in 0..LINE {
                        let value = lanes::<S>(&values[row])[part];
                        across[row] = simd.mul_add_e_f64s(value, value, across[row]);
                        *down = simd.mul_add_e_f64s(value, value, *down);
                    }
                }
            }
            add_up(simd, across, &mut squares[index]);
        }
        squares
    }
}

/// L and Lᵀ times a vector, in one pass over L.
struct Product<'a> {
    bands: &'a [Vec<Tile>],
    vector: &'a [Line],
}

impl WithSimd for Product<'_> {
    type Output = Vec<Line>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Line> {
        let mut product = vec![Line::default(); self.vector.len()];
        for (index, (band, own)) in self.bands.iter().zip(self.vector).enumerate() {
            let (mut across, own) = ([simd.splat_f64s(0.0); LINE], own.0.map(|own| simd.splat_f64s(own)));
            for ((tile, others), sum) in band.iter().zip(self.vector).zip(&mut product) {
                let values = widened(tile);
                for (part, down) in lanes_mut::<S>(sum).iter_mut().enumerate() {
                    for row in 0..LINE {
                        let value = lanes::<S>(&values[row])[part];
                        across[row] = simd.mul_add_e_f64s(value, lanes::<S>(others)[part], across[row]);
                        *down = simd.mul_add_e_f64s(value, own[row], *down);
                    }
                }
            }
            add_up(simd, across, &mut product[index]);
        }
        product
    }
}

#[inline(always)]
fn widened(tile: &Tile) -> [Line; LINE] {
    let mut values = [Line::default(); LINE];
    for (wide, narrow) in flat_mut(&mut values).iter_mut().zip(tile.as_flattened()) {
        *wide = f64::from(*narrow);
    }
    values
}

/// Adds each row's lanes to its sum.
#[inline(always)]
fn add_up<S: Simd>(simd: S, rows: [S::f64s; LINE], sums: &mut Line) {
    for (sum, row) in sums.0.iter_mut().zip(rows) {
        *sum += simd.reduce_sum_f64s(row);
    }
}

#[inline(always)]
fn lanes<S: Simd>(line: &Line) -> &[S::f64s] {
    S::as_simd_f64s(&line.0).0
}

#[inline(always)]
fn lanes_mut<S: Simd>(line: &mut Line) -> &mut [S::f64s] {
    S::as_mut_simd_f64s(&mut line.0).0
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;

    #[test]
    fn agrees_with_the_whole_matrix_at_every_size() {
        for rows in 1..30 {
            let points = DMatrix::from_fn(rows, 3, |row, axis| ((row * 7 + axis * 3) % 11) as f64 / 4.0);
            let gaussian = |a, b| (-0.3 * (points.row(a) - points.row(b)).norm_squared()).exp() as f32;
            let whole = DMatrix::from_fn(rows, rows, |a, b| f64::from(gaussian(a, b)));
            let vector = DVector::from_fn(rows, |row, _| 1.0 - row as f64 / 9.0);
            let (kernel, squared_lengths) = Kernel::new(&points, 0.3);
            assert!((DVector::from(kernel.times(vector.as_slice())) - &whole * vector).amax() < 1e-8);
            assert!((DVector::from(squared_lengths) - (&whole * &whole).diagonal()).amax() < 1e-8);
            assert!((DVector::from(kernel.basis(rows / 2)) - whole.column(rows / 2)).amax() < 1e-9);
        }
    }
}
