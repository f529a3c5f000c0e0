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

use super::marginal::Marginal;
use super::sample::Sample;
use crate::methods::rvm::{self, Posterior, Problem, Settings};
use crate::stats::linear::Cholesky;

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

pub struct Fit {
    pub weights: DVector<f64>,
    pub noise: f64,
    /// Of the background's precision, in units of the noise.
    factor: Cholesky,
    /// The whitened columns of the bases that have their own prior.
    overlap: DMatrix<f64>,
    own: Posterior,
}

/// A basis gets a prior of its own only if that raises the log evidence by `penalty`.
pub fn fit(sample: &Sample, pools: &[Pool], penalty: f64) -> Fit {
    let (count, pooled) = sample.cross.shape();
    let mut prior = DMatrix::zeros(pooled, pooled);
    for Pool { span, penalty, variance, .. } in pools {
        prior.view_range_mut(span.clone(), span.clone()).copy_from(&(penalty / *variance));
    }
    let marginal = Marginal::of(sample, prior);
    let problem = Problem {
        rows: sample.rows,
        energy: marginal.energy(),
        projections: &marginal.projections(),
        squared_lengths: &marginal.squared_lengths(),
        gram_row: &|basis, row| marginal.products_of(basis, row),
    };
    let own = rvm::fit(&problem, Settings { penalty, max_bases: MAX_OWN_PRIORS.min(sample.rows / 3) });

    let Marginal { factor, explained, whitened, .. } = marginal;
    let overlap = whitened.select_columns(&own.bases);
    let of_pooled = factor.backward(explained - &overlap * own.mean.clone().resize_horizontally(1, 0.0));
    let mut weights = DVector::from_iterator(pooled, of_pooled.iter().copied()).resize_vertically(count, 0.0);
    for (&basis, weight) in own.bases.iter().zip(&own.mean).filter(|(basis, _)| **basis >= pooled) {
        weights[basis] = *weight;
    }
    Fit { weights, noise: own.noise, factor, overlap, own }
}

impl Fit {
    /// MacKay's update: λ ← (uᵀPu / σ² + usual) / (γ + 1), where γ counts the weights that the data determine.
    /// The one made-up observation keeps a short history from deciding that a pool is empty.
    pub fn reestimate(&self, pools: &mut [Pool]) {
        let mut background = self.weights.clone();
        self.own.bases.iter().zip(&self.own.mean).for_each(|(&basis, weight)| background[basis] -= weight);
        // The background's covariance is RᵀR + CΣCᵀ, of which only each pool's own block is needed.
        let pooled = self.overlap.nrows();
        let root = self.factor.forward(DMatrix::identity(pooled, pooled));
        let mut coupling = (self.overlap.transpose() * &root).transpose();
        for (place, &basis) in self.own.bases.iter().enumerate().filter(|(_, basis)| **basis < pooled) {
            coupling[(basis, place)] += 1.0;
        }
        let spread = &coupling * (&self.own.covariance / self.noise);
        for Pool { span, penalty, variance, usual } in pools.iter_mut().filter(|pool| pool.variance < FLAT) {
            let root = root.view_range(span.start.., span.clone());
            let trace = (root * &*penalty).dot(&root)
                + (&*penalty * coupling.rows_range(span.clone())).dot(&spread.rows_range(span.clone()));
            let weights = background.rows(span.start, span.len());
            let size = (&*penalty * weights).dot(&weights) / self.noise;
            let determined = span.len() as f64 - trace / *variance;
            *variance = ((size + *usual) / (determined.max(0.0) + 1.0)).min(FLAT / 2.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::sample::Design;
    use super::*;

    /// scikit-learn 1.9.1: `Ridge(alpha=5, fit_intercept=False)`.
    #[test]
    fn with_no_basis_of_its_own_it_is_ridge_regression() {
        let bases = DMatrix::from_column_slice(2, 5, &[1.0, 0.5, 1.0, -1.0, 1.0, 2.0, 1.0, 0.0, 1.0, 1.5]);
        let design = Design { bases, targets: vec![1.2, -0.4, 2.9, 0.3, 2.0], pooled: 2, indicators: 2..2 };
        let sample = Sample::of(&design, &[0, 1, 2, 3, 4].map(|row| [(row, 1.0), (row, 0.0)]));
        let weights = fit(&sample, &[Pool::independent(0..2, 1.0, 0.2)], 1e9).weights;
        assert!((weights - DVector::from_row_slice(&[0.393_103_45, 0.689_655_17])).amax() < 1e-7);
    }
}
