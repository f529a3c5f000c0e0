//! An RVM (Tipping, 2001) whose weak bases share a prior, as random effects do.
//!
//! ```text
//! y = Φ(u + v) + ε      ε ~ N(0, σ²)      u of pool p ~ N(0, σ² λₚ Pₚ⁻¹)      vⱼ ~ N(0, 1 / αⱼ)
//! ```
//!
//! A plain RVM has only v: it keeps a basis or drops it, which loses many weak effects. With u integrated out, what is
//! left is again an RVM, in which any basis can earn a prior of its own.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::methods::rvm::{self, Posterior, Problem, Settings};
use crate::stats::linear::{Cholesky, outer};
use crate::stats::vector::{add_scaled, dot, wide};

const MAX_OWN_PRIORS: usize = 60;
/// The variance of a pool that has no prior to speak of.
const FLAT: f64 = 1e4;

/// Bases whose weights have the prior N(0, noise × `variance` × `penalty`⁻¹).
#[derive(Clone, Debug)]
pub struct Pool {
    pub span: Range<usize>,
    pub penalty: DMatrix<f64>,
    pub variance: f64,
    /// What the variance is expected to be, before the history is seen.
    pub usual: f64,
}

impl Pool {
    pub fn flat(span: Range<usize>) -> Self {
        Self::independent(span, 1.0, FLAT)
    }

    /// `at_once` is how many of the bases a project has at unit size.
    pub fn independent(span: Range<usize>, at_once: f64, variance: f64) -> Self {
        Self { penalty: DMatrix::identity(span.len(), span.len()) * at_once, span, variance, usual: variance }
    }

    /// With the kernel between landmarks as the penalty, the pool is a Gaussian process (Nyström's form).
    pub fn kernel(span: Range<usize>, kernel: DMatrix<f64>, variance: f64) -> Self {
        let jittered = Self::independent(span, FLAT.recip(), variance);
        Self { penalty: kernel + jittered.penalty, ..jittered }
    }
}

/// Projects as weighted bases and targets: each is multiplied by the root of its weight.
pub struct Sample {
    /// A column for each project.
    pub bases: DMatrix<f64>,
    pub targets: DVector<f64>,
}

pub struct Fit {
    pub weights: DVector<f64>,
    pub noise: f64,
    /// Of the background's precision, in units of the noise.
    factor: Cholesky,
    /// L⁻¹ × the background's inner products with the bases that have their own prior.
    overlap: DMatrix<f64>,
    own: Posterior,
}

/// A basis gets a prior of its own only if that raises the log evidence by `penalty`.
pub fn fit(sample: &Sample, pools: &[Pool], penalty: f64) -> Fit {
    let Sample { bases, targets } = sample;
    let pooled = pools.last().map_or(0, |pool| pool.span.end);
    let cross = outer(bases.rows(0, pooled), bases.as_view());
    let mut precision = cross.columns(0, pooled).into_owned();
    for Pool { span, penalty, variance, .. } in pools {
        let mut block = precision.view_mut((span.start, span.start), penalty.shape());
        block += penalty / *variance;
    }
    let factor = Cholesky::of(precision);
    let raw_projections = bases * targets;
    let explained = factor.forward(DMatrix::from_column_slice(pooled, 1, &raw_projections.as_slice()[..pooled]));
    let whitened = factor.forward(cross);

    let mut raw_lengths = vec![0.0; bases.nrows()];
    for project in bases.column_iter() {
        raw_lengths.iter_mut().zip(project.as_slice()).for_each(|(length, value)| *length += value * value);
    }
    // A basis needs one project's worth of length that the pools leave unexplained. On less it would take a huge weight.
    let left_of = |raw: &f64, whitened: &[f64]| {
        Some(raw - dot(whitened, whitened)).filter(|left| *left > (1e-7 * raw).max(1.0)).unwrap_or(0.0)
    };
    let columns = || whitened.as_slice().chunks_exact(pooled);
    let squared_lengths: Vec<_> = raw_lengths.iter().zip(columns()).map(|(raw, column)| left_of(raw, column)).collect();
    let projections: Vec<_> =
        raw_projections.iter().zip(columns()).map(|(raw, column)| raw - dot(column, explained.as_slice())).collect();
    let gram_row = |basis: usize, row: &mut [f64]| {
        wide(
            #[inline(always)]
            || {
                let own = &whitened.as_slice()[basis * pooled..][..pooled];
                row.iter_mut().zip(columns()).for_each(|(product, other)| *product = -dot(own, other));
                for project in bases.as_slice().chunks_exact(row.len()) {
                    add_scaled(row, project[basis], project);
                }
            },
        );
    };
    let energy = (targets.norm_squared() - explained.norm_squared()).max(0.0);
    let problem = Problem {
        rows: targets.len(),
        energy,
        projections: &projections,
        squared_lengths: &squared_lengths,
        gram_row: &gram_row,
    };
    let own = rvm::fit(&problem, Settings { penalty, max_bases: MAX_OWN_PRIORS.min(targets.len() / 3) });

    let overlap = whitened.select_columns(&own.bases);
    let background = factor.backward(explained - &overlap * own.mean.clone().resize_horizontally(1, 0.0));
    let mut weights = DVector::from_iterator(pooled, background.iter().copied()).resize_vertically(bases.nrows(), 0.0);
    own.bases.iter().zip(&own.mean).for_each(|(&basis, weight)| weights[basis] += weight);
    Fit { weights, noise: own.noise, factor, overlap, own }
}

impl Fit {
    /// MacKay's update: λ ← (uᵀPu / σ² + usual) / (γ + 1), where γ counts the weights that the data determine.
    /// The one made-up observation keeps a short history from deciding that a pool is empty.
    pub fn reestimate(&self, pools: &mut [Pool]) {
        let mut background = self.weights.clone();
        self.own.bases.iter().zip(&self.own.mean).for_each(|(&basis, weight)| background[basis] -= weight);
        let coupling = self.factor.backward(self.overlap.clone());
        let covariance = self.factor.inverse() + &coupling * (&self.own.covariance / self.noise) * coupling.transpose();
        for Pool { span, penalty, variance, usual } in pools.iter_mut().filter(|pool| pool.variance < FLAT) {
            let weights = background.rows(span.start, span.len());
            let size = (&*penalty * weights).dot(&weights) / self.noise;
            let determined =
                span.len() as f64 - covariance.view((span.start, span.start), penalty.shape()).dot(penalty) / *variance;
            *variance = ((size + *usual) / (determined.max(0.0) + 1.0)).min(FLAT / 2.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// scikit-learn 1.9.1: `Ridge(alpha=5, fit_intercept=False)`.
    #[test]
    fn with_no_basis_of_its_own_it_is_ridge_regression() {
        let bases = DMatrix::from_column_slice(2, 5, &[1.0, 0.5, 1.0, -1.0, 1.0, 2.0, 1.0, 0.0, 1.0, 1.5]);
        let sample = Sample { bases, targets: DVector::from_row_slice(&[1.2, -0.4, 2.9, 0.3, 2.0]) };
        let weights = fit(&sample, &[Pool::independent(0..2, 1.0, 0.2)], 1e9).weights;
        assert!((weights - DVector::from_row_slice(&[0.393_103_45, 0.689_655_17])).amax() < 1e-7);
    }
}
