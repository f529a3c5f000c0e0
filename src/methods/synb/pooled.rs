//! An RVM over a background of pooled bases.
//!
//! A plain RVM gives each basis its own prior or drops it, which suits a few strong effects and loses
//! many weak ones. Here weak bases stay, under a prior that their pool shares. With that background
//! integrated out, what is left is again an RVM, in which any basis can earn a prior of its own.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::methods::rvm::{self, Posterior, Problem, Settings};
use crate::stats::linear::{Cholesky, outer};
use crate::stats::vector::{add_scaled, dot, wide};

const MAX_OWN_PRIORS: usize = 60;
const FLAT: f64 = 1e4;
const USUAL_VARIANCE: f64 = 0.2;
/// A basis earns a prior of its own only on this many projects' worth of data that the background
/// leaves unexplained. On less, it would take a huge weight, and wreck the projects that it reaches outside the bag.
const MIN_SUPPORT: f64 = 1.0;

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
        Self { variance: FLAT, ..Self::independent(span, 1.0) }
    }

    /// `at_once` is how many of the bases a project has at unit size.
    pub fn independent(span: Range<usize>, at_once: f64) -> Self {
        Self {
            penalty: DMatrix::identity(span.len(), span.len()) * at_once,
            span,
            variance: USUAL_VARIANCE,
            usual: USUAL_VARIANCE,
        }
    }

    /// With the kernel between landmarks as the penalty, the pool is a Gaussian process (Nyström's form).
    pub fn kernel(span: Range<usize>, kernel: DMatrix<f64>) -> Self {
        let jittered = Self::independent(span, 1e-4);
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

pub fn fit(sample: &Sample, pools: &[Pool], charge: f64) -> Fit {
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
    let left_of = |raw: &f64, whitened: &[f64]| {
        Some(raw - dot(whitened, whitened)).filter(|left| *left > MIN_SUPPORT.max(1e-7 * raw)).unwrap_or(0.0)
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
    let own = rvm::fit(&problem, Settings { charge, max_bases: MAX_OWN_PRIORS.min(targets.len() / 3) });

    let overlap = whitened.select_columns(&own.bases);
    let background = factor.backward(explained - &overlap * own.mean.clone().resize_horizontally(1, 0.0));
    let mut weights = DVector::from_iterator(pooled, background.iter().copied()).resize_vertically(bases.nrows(), 0.0);
    own.bases.iter().zip(&own.mean).for_each(|(&basis, weight)| weights[basis] += weight);
    Fit { weights, noise: own.noise, factor, overlap, own }
}

impl Fit {
    /// Moves each pool's variance toward the evidence's maximum (MacKay's update). A made-up
    /// observation of the usual variance keeps a short history from deciding that a pool is empty.
    pub fn reestimate(&self, pools: &mut [Pool]) {
        let mut background = self.weights.clone();
        self.own.bases.iter().zip(&self.own.mean).for_each(|(&basis, weight)| background[basis] -= weight);
        let leaning = self.factor.backward(self.overlap.clone());
        let covariance = self.factor.inverse() + &leaning * (&self.own.covariance / self.noise) * leaning.transpose();
        for Pool { span, penalty, variance, usual } in pools.iter_mut().filter(|pool| pool.variance < FLAT) {
            let weights = background.rows(span.start, span.len());
            let size = (&*penalty * weights).dot(&weights) / self.noise;
            let determined =
                span.len() as f64 - covariance.view((span.start, span.start), penalty.shape()).dot(penalty) / *variance;
            *variance = ((size + *usual) / (determined.max(0.0) + 1.0)).min(FLAT / 2.0);
        }
    }
}
