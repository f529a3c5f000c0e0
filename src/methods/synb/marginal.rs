//! A sample's inner products, once the pooled weights are integrated out. With G the products among the pooled bases,
//! Λ their prior precision, LLᵀ = G + Λ, and c a basis's products with the pooled ones:
//!
//! ```text
//! between two other bases         φᵢᵀφⱼ − wᵢᵀwⱼ        wⱼ = L⁻¹cⱼ
//! between two pooled bases          Λᵢⱼ − wᵢᵀwⱼ        wⱼ = −L⁻¹Λⱼ
//! between one of each                   − wᵢᵀwⱼ
//! ```
//!
//! The first form holds for pooled bases too. The others follow from G = LLᵀ − Λ, and take a third of the work, since
//! Λ is block diagonal.

use nalgebra::DMatrix;

use super::sample::Sample;
use crate::stats::linear::{Cholesky, copy_of};
use crate::stats::vector::{dot, wide};

pub struct Marginal<'a> {
    sample: &'a Sample<'a>,
    prior: DMatrix<f64>,
    pub factor: Cholesky,
    /// w for the targets.
    pub explained: DMatrix<f64>,
    /// w for each basis.
    pub whitened: DMatrix<f64>,
    /// How many zeros each of those starts with.
    zeros: Vec<usize>,
}

impl<'a> Marginal<'a> {
    pub fn of(sample: &'a Sample<'a>, prior: DMatrix<f64>) -> Self {
        let pooled = prior.nrows();
        let factor = Cholesky::of(copy_of(sample.cross.rows(0, pooled)) + &prior);
        let explained = factor.forward(DMatrix::from_column_slice(pooled, 1, &sample.projections.as_slice()[..pooled]));
        let parts = [-&prior, sample.cross.rows_range(pooled..).transpose()].map(|part| factor.forward(part));
        let whitened =
            DMatrix::from_vec(pooled, sample.cross.nrows(), parts.each_ref().map(DMatrix::as_slice).concat());
        let zeros = |column: &[f64]| column.iter().take_while(|value| **value == 0.0).count();
        let zeros = whitened.as_slice().chunks_exact(pooled).map(zeros).collect();
        Self { sample, prior, factor, explained, whitened, zeros }
    }

    /// The targets' product with themselves.
    pub fn energy(&self) -> f64 {
        (self.sample.energy - self.explained.norm_squared()).max(0.0)
    }

    /// Each basis's product with the targets.
    pub fn projections(&self) -> Vec<f64> {
        let of_basis = |(basis, column): (usize, &[f64])| {
            let whole = if basis < self.prior.nrows() { 0.0 } else { self.sample.projections[basis] };
            whole - dot(column, self.explained.as_slice())
        };
        self.columns().enumerate().map(of_basis).collect()
    }

    /// A basis needs one project's worth of length that the pools leave unexplained. On less it would take a huge
    /// weight, so its length is given as zero.
    pub fn squared_lengths(&self) -> Vec<f64> {
        let of_basis = |(basis, column): (usize, &[f64])| {
            let whole = self.prior.get((basis, basis)).unwrap_or(&self.sample.squared_lengths[basis]);
            Some(whole - dot(column, column)).filter(|left| *left > (1e-7 * whole).max(1.0)).unwrap_or(0.0)
        };
        self.columns().enumerate().map(of_basis).collect()
    }

    /// Writes one basis's products with all.
    pub fn products_of(&self, basis: usize, row: &mut [f64]) {
        wide(
            #[inline(always)]
            || {
                let pooled = self.prior.nrows();
                row.fill(0.0);
                if basis < pooled {
                    row[..pooled].copy_from_slice(self.prior.column(basis).as_slice());
                } else {
                    self.sample.add_unpooled_products(basis, &mut row[pooled..]);
                }
                let own = &self.whitened.as_slice()[basis * pooled..][..pooled];
                for ((product, other), zeros) in row.iter_mut().zip(self.columns()).zip(&self.zeros) {
                    let start = self.zeros[basis].max(*zeros);
                    *product -= dot(&own[start..], &other[start..]);
                }
            },
        );
    }

    #[inline(always)]
    fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.whitened.as_slice().chunks_exact(self.prior.nrows())
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::super::sample::Design;
    use super::*;

    /// Against the definition, with the inverse of the targets' whole covariance, I + ΦΛ⁻¹Φᵀ.
    #[test]
    fn its_products_are_those_under_the_marginal_covariance() {
        for (pooled, count) in [(70, 85), (40, 40), (1, 3)] {
            let value = |basis: usize, row: usize| ((basis * basis + 3 * basis * row * row + row) as f64).sin();
            let written = DMatrix::from_fn(count + 1, 150, value);
            let (bases, targets) = (written.rows(0, count).into(), written.row(count).iter().copied().collect());
            let design = Design { bases, targets, pooled, indicators: 1..1 };
            let sample = Sample::of(&design, &Vec::from_iter((0..150).map(|row| [(row, 1.0), (row, 0.0)])));
            let prior = DMatrix::from_fn(pooled, pooled, |i, j| 9.0 * f64::from(i == j) + f64::from(i / 30 == j / 30));

            let in_pools = written.rows(0, pooled);
            let spread = in_pools.transpose() * prior.clone().try_inverse().unwrap() * in_pools;
            let whole = &written * (spread + DMatrix::identity(150, 150)).try_inverse().unwrap() * written.transpose();
            let (marginal, mut row) = (Marginal::of(&sample, prior), DVector::zeros(count));
            for (basis, length) in marginal.squared_lengths().into_iter().enumerate() {
                marginal.products_of(basis, row.as_mut_slice());
                assert!((&row - whole.column(basis).rows(0, count)).amax() < 1e-8, "{basis}");
                assert!((length - row[basis] * f64::from(row[basis] > 1.0)).abs() < 1e-8, "{basis}");
            }
            let with_targets = DVector::from(marginal.projections()).push(marginal.energy());
            assert!((with_targets - whole.column(count)).amax() < 1e-8);
        }
    }
}
