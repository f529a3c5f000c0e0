//! The state of a fit, and the rank-one updates that move it.
//! Bases are scaled to unit length and the target to unit mean square.

use nalgebra::{DMatrix, DVector};

use super::{Posterior, Problem, Settings};
use crate::stats::linear::inverse_of_lower;
use crate::stats::vector::{add_all_scaled, add_scaled, wide};

/// A basis at a cosine above this to one in the model is not added: histories are full of repeated rows.
/// A looser test would shut out most bases of a wide kernel, which are all alike.
const PARALLEL: f64 = 1.0 - 1e-6;
/// Bases that agree on a short history gain the same, and may still differ on new work. The first is taken unless a
/// later one beats it by this factor, so that rounding does not choose.
const BETTER: f64 = 1.0 + 1e-9;
/// A step that gains less log evidence than this is not worth taking.
const MIN_GAIN: f64 = 5e-3;
const NOISE_TOLERANCE: f64 = 1e-2;
const FIRST_NOISE: f64 = 0.1;
const MIN_NOISE: f64 = 1e-6;

struct Member {
    basis: usize,
    alpha: f64,
    /// Its inner product with every basis.
    gram: Vec<f64>,
}

enum Step {
    Add { basis: usize, alpha: f64 },
    Reestimate { member: usize, alpha: f64 },
    Delete { member: usize },
}

pub struct Search<'a> {
    problem: &'a Problem<'a>,
    settings: Settings,
    target_scale: f64,
    inverse_lengths: Vec<f64>,
    projections: Vec<f64>,
    /// Gram rows of bases that have left the model, in case they return.
    spare_rows: Vec<Option<Vec<f64>>>,
    members: Vec<Member>,
    /// For each basis, how many members it is parallel to, itself included.
    blocked: Vec<u32>,
    /// The noise precision.
    beta: f64,
    mu: DVector<f64>,
    sigma: DMatrix<f64>,
    /// Sₘ = φₘᵀC⁻¹φₘ and Qₘ = φₘᵀC⁻¹y, where C is the model's covariance of y.
    sparsity: Vec<f64>,
    quality: Vec<f64>,
    scratch: Vec<f64>,
}

/// (r − 1 − ln r) / 2, with r = Q²/S: what a basis gains at its best precision. It is 0 where that is too little for a step.
fn evidence_gain(ratio: f64) -> f64 {
    // The gain is at most (r − 1)² / 2r, which spares most logarithms.
    if (ratio - 1.0).powi(2) < 2.0 * MIN_GAIN * ratio { 0.0 } else { 0.5 * (ratio - 1.0 - ratio.ln()) }
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem<'a>, settings: Settings) -> Self {
        let count = problem.projections.len();
        let target_scale = (problem.energy / problem.rows as f64).max(1e-200).sqrt();
        let inverse_lengths: Vec<_> = problem
            .squared_lengths
            .iter()
            .map(|&length| if length > 0.0 { length.sqrt().recip() } else { 0.0 })
            .collect();
        let mut search = Self {
            problem,
            settings,
            target_scale,
            projections: problem.projections.iter().zip(&inverse_lengths).map(|(a, b)| a * b / target_scale).collect(),
            blocked: inverse_lengths.iter().map(|&inverse| u32::from(inverse == 0.0)).collect(),
            inverse_lengths,
            spare_rows: vec![None; count],
            members: Vec::new(),
            beta: 0.0,
            mu: DVector::zeros(0),
            sigma: DMatrix::zeros(0, 0),
            sparsity: vec![0.0; count],
            quality: vec![0.0; count],
            scratch: vec![0.0; count],
        };
        search.refresh(1.0 / FIRST_NOISE);
        search
    }

    /// Takes the step that gains most evidence, and tells whether there was one.
    pub fn take_best_step(&mut self) -> bool {
        let steps = (0..self.members.len()).map(|member| self.best_change(member)).chain(self.best_addition());
        match steps.filter(|(gain, _)| *gain > MIN_GAIN).max_by(|a, b| a.0.total_cmp(&b.0)) {
            None => return false,
            Some((_, Step::Add { basis, alpha })) => self.add(basis, alpha),
            Some((_, Step::Reestimate { member, alpha })) => {
                let old = std::mem::replace(&mut self.members[member].alpha, alpha);
                self.shrink(member, 1.0 / (self.sigma[(member, member)] + 1.0 / (alpha - old)));
            }
            Some((_, Step::Delete { member })) => self.delete(member),
        }
        true
    }

    /// The gain of adding a basis grows with Q²/S, so only the best needs a logarithm.
    fn best_addition(&self) -> Option<(f64, Step)> {
        if self.members.len() >= self.settings.max_bases {
            return None;
        }
        let (mut best, mut ratio) = (None, 1.0);
        let least_sparsity = self.beta * 1e-10;
        for (basis, ((&s, &q), &blocked)) in self.sparsity.iter().zip(&self.quality).zip(&self.blocked).enumerate() {
            if q * q > BETTER * ratio * s && blocked == 0 && s > least_sparsity {
                (best, ratio) = (Some(basis), q * q / s);
            }
        }
        let gain = evidence_gain(ratio) - self.settings.penalty;
        best.map(|basis| (gain, Step::Add { basis, alpha: self.sparsity[basis] / (ratio - 1.0) }))
    }

    fn best_change(&self, member: usize) -> (f64, Step) {
        // s and q leave the basis itself out of C. The posterior gives them with least loss of digits.
        let (variance, alpha) = (self.sigma[(member, member)], self.members[member].alpha);
        let (s, q) = (1.0 / variance - alpha, self.mu[member] / variance);
        let (ratio, penalty) = (q * q / s, self.settings.penalty);
        if s > 0.0 && ratio > 1.0 && (penalty == 0.0 || evidence_gain(ratio) > penalty) {
            return (evidence_gain(ratio * alpha * variance), Step::Reestimate { member, alpha: s / (ratio - 1.0) });
        }
        (penalty - 0.5 * ((alpha * variance).ln() + q * q * variance), Step::Delete { member })
    }

    /// The new weight has variance 1/(α + S), and the others give way by their overlap with it.
    fn add(&mut self, basis: usize, alpha: f64) {
        let gram = self.spare_rows[basis].take().unwrap_or_else(|| self.gram_row(basis));
        let size = self.members.len();
        let overlap = &self.sigma
            * DVector::from_iterator(size, self.members.iter().map(|member| self.beta * member.gram[basis]));
        let variance = 1.0 / (alpha + self.sparsity[basis]);
        let weight = variance * self.quality[basis];
        for (blocked, cosine) in self.blocked.iter_mut().zip(&gram) {
            *blocked += u32::from(cosine.abs() > PARALLEL);
        }
        self.members.push(Member { basis, alpha, gram });
        let direction = overlap.push(-1.0);
        self.sigma.resize_mut(size + 1, size + 1, 0.0);
        self.mu.resize_vertically_mut(size + 1, 0.0);
        self.update(&direction, -variance, weight);
    }

    /// A change of Δ in a precision has κ = 1/(Σⱼⱼ + 1/Δ). An infinite one takes the weight to zero.
    fn shrink(&mut self, member: usize, kappa: f64) {
        self.update(&self.sigma.column(member).into_owned(), kappa, kappa * self.mu[member]);
    }

    fn delete(&mut self, member: usize) {
        self.shrink(member, 1.0 / self.sigma[(member, member)]);
        self.sigma = self.sigma.clone().remove_row(member).remove_column(member);
        self.mu = self.mu.clone().remove_row(member);
        let Member { basis, gram, .. } = self.members.remove(member);
        for (blocked, cosine) in self.blocked.iter_mut().zip(&gram) {
            *blocked -= u32::from(cosine.abs() > PARALLEL);
        }
        self.spare_rows[basis] = Some(gram);
    }

    /// Σ −= κ·ddᵀ and μ −= shift·d, with what follows for every S and Q.
    fn update(&mut self, direction: &DVector<f64>, kappa: f64, shift: f64) {
        wide(
            #[inline(always)]
            || {
                for (column, own) in self.sigma.as_mut_slice().chunks_exact_mut(direction.len()).zip(direction) {
                    add_scaled(column, -kappa * own, direction.as_slice());
                }
            },
        );
        self.mu.axpy(-shift, direction, 1.0);
        self.project(direction.as_slice(), kappa, shift);
    }

    /// With e = βΦᵀΦd: S += κe² and Q += shift·e.
    fn project(&mut self, direction: &[f64], kappa: f64, shift: f64) {
        wide(
            #[inline(always)]
            || {
                self.scratch.fill(0.0);
                add_all_scaled(&mut self.scratch, direction.len(), |member| {
                    (self.beta * direction[member], &self.members[member].gram)
                });
                for ((s, q), e) in self.sparsity.iter_mut().zip(&mut self.quality).zip(&self.scratch) {
                    *s += kappa * e * e;
                    *q += shift * e;
                }
            },
        );
    }

    fn gram_row(&self, basis: usize) -> Vec<f64> {
        let mut row = vec![0.0; self.projections.len()];
        (self.problem.gram_row)(basis, &mut row);
        for (product, inverse_length) in row.iter_mut().zip(&self.inverse_lengths) {
            *product *= inverse_length * self.inverse_lengths[basis];
        }
        row[basis] = 1.0;
        row
    }

    /// σ² = ‖y − Φμ‖² / (N − Σγ). Tells whether that moved it.
    pub fn reestimate_noise(&mut self) -> bool {
        let rows = self.problem.rows as f64;
        let (mut residual, mut freedom) = (rows, rows);
        for (index, (member, weight)) in self.members.iter().zip(&self.mu).enumerate() {
            // At the posterior mean, μᵀΦᵀΦμ = μᵀΦᵀy − μᵀAμ/β.
            residual -= weight * (self.projections[member.basis] + member.alpha * weight / self.beta);
            freedom -= 1.0 - member.alpha * self.sigma[(index, index)];
        }
        let beta = 1.0 / (residual / freedom.max(1.0)).max(MIN_NOISE);
        (beta / self.beta).ln().abs() > NOISE_TOLERANCE && self.refresh(beta)
    }

    /// Works out the posterior and every S and Q afresh for a noise precision.
    /// Leaves all as it was if rounding has made that impossible.
    fn refresh(&mut self, beta: f64) -> bool {
        let size = self.members.len();
        let precision = DMatrix::from_fn(size, size, |row, column| {
            let member = &self.members[row];
            beta * member.gram[self.members[column].basis] + if row == column { member.alpha } else { 0.0 }
        });
        let Some(root) = precision.cholesky().map(|factor| inverse_of_lower(factor.l_dirty().as_view()).transpose())
        else {
            return false;
        };
        let pull =
            DVector::from_iterator(size, self.members.iter().map(|member| beta * self.projections[member.basis]));
        let whitened = root.tr_mul(&pull);
        self.beta = beta;
        self.sparsity.fill(beta);
        self.quality.iter_mut().zip(&self.projections).for_each(|(q, projection)| *q = beta * projection);
        for (index, column) in root.column_iter().enumerate() {
            self.project(&column.as_slice()[..=index], -1.0, -whitened[index]);
        }
        self.mu = &root * whitened;
        self.sigma = &root * root.transpose();
        true
    }

    pub fn into_posterior(self) -> Posterior {
        let scales = self.members.iter().map(|member| self.target_scale * self.inverse_lengths[member.basis]);
        let scales = DVector::from_iterator(self.members.len(), scales);
        Posterior {
            bases: self.members.iter().map(|member| member.basis).collect(),
            mean: self.mu.component_mul(&scales),
            covariance: self.sigma.component_mul(&(&scales * scales.transpose())),
            noise: self.target_scale.powi(2) / self.beta,
        }
    }
}
