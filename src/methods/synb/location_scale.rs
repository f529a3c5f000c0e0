//! Distributional regression of what the ensemble leaves over, on sparse terms x. Four regressions are fitted in turn,
//! each on the held-out errors of those before it:
//!
//! ```text
//! location      μ = ensemble's location + xᵀa
//! log scale  ln σ = ½ ln(noise + ensemble's variance + variance of xᵀa) + xᵀb
//! skew          k = xᵀc, so that the scale is σ eᵏ above μ and σ e⁻ᵏ below it
//! exact   logit π = logit(share of the history that took exactly its estimate) + xᵀd
//! ```

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Priors;
use super::online::{Regression, Response};
use super::terms::{Group, Term, TermTable};
use crate::methods::{Cancelled, Subtask};
use crate::stats::glm::Loss;
use crate::stats::logit;
use crate::stats::summary::{mean, robust_rms};

/// In a mean, an error counts as this many standard deviations at most.
const MAX_ERROR: f64 = 4.0;

/// A project's forecast of log effort, before the shape of its errors is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    pub location: f64,
    pub log_scale: f64,
    pub skew: f64,
    /// The log odds that the effort is exactly the team's estimate.
    pub exact: Option<f64>,
}

impl Prediction {
    /// The standardised error: how far a log effort lies from the location, in scales of that side.
    pub fn error(&self, log_effort: f64) -> f64 {
        let miss = log_effort - self.location;
        miss / (self.log_scale + miss.signum() * self.skew).exp()
    }
}

/// A finished project, beside the ensemble's out-of-bag location and variance for it.
#[derive(Clone, Copy)]
pub struct Residual {
    pub location: f64,
    pub variance: f64,
    pub log_effort: f64,
    pub is_exact: bool,
}

impl Residual {
    pub fn miss(&self) -> f64 {
        self.log_effort - self.location
    }
}

/// A term's weights, or their sums over a project's terms: a, the variance of a, b, c and d.
type Effects = [f32; 5];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LocationScale {
    effects: FxHashMap<u64, Effects>,
    /// The standard deviation of the ensemble's misses, in units of which a is learned.
    unit: f64,
    /// The variance that all projects have.
    noise: f64,
    /// The log odds of an exact estimate over the whole history, if it has any.
    exact: Option<f64>,
    /// The variance of a, for a category that was never seen.
    unseen_variance: f32,
    max_log_scale: f64,
    max_skew: f64,
}

impl LocationScale {
    /// Also gives each project's prediction, from regressions that had not seen it.
    pub fn fit(
        table: &TermTable,
        residuals: &[Residual],
        is_dated: bool,
        priors: &Priors,
        share: Subtask,
    ) -> Result<(Self, Vec<Prediction>), Cancelled> {
        let rows = || 0..residuals.len();
        let inexact = || rows().filter(|&row| !residuals[row].is_exact);
        let regress = |loss, prior, response: &dyn Fn(usize) -> Option<Response>| {
            let (responses, forgetting) = (rows().map(response).collect(), is_dated.then_some(priors.forgetting));
            share.one_of(4).finish().map(|()| Regression { table, loss, responses, prior, forgetting }.fit())
        };
        let unless_exact = |row: usize, response| (!residuals[row].is_exact).then_some(response);
        let exact_count = (residuals.len() - inexact().count()) as f64;
        let exact = (exact_count > 0.0).then(|| logit(exact_count / (residuals.len() as f64 + 1.0)));
        let unit = deviation(inexact().map(|row| residuals[row].miss()));
        let Priors { max_log_scale, max_skew, .. } = *priors;
        let mut model = Self { unit, exact, max_log_scale, max_skew, ..Self::default() };
        let mut sums = vec![Effects::default(); residuals.len()];

        let a = regress(Loss::Huber, priors.location, &|row| {
            unless_exact(row, Response::new(residuals[row].miss() / unit, 0.0))
        })?;
        rows().for_each(|row| {
            [sums[row][0], sums[row][1]] = [a.held_out[row].mean as f32, a.held_out[row].variance as f32]
        });
        // The noise is what the projects' own variances leave of the whole, and at least 0.3 of it.
        let whole = deviation(inexact().map(|row| residuals[row].miss() - unit * a.held_out[row].mean)).powi(2);
        let own =
            |row: usize| (residuals[row].variance + unit * unit * a.held_out[row].variance).min(MAX_ERROR * whole);
        model.noise = (whole - mean(inexact().map(own))).max(0.3 * whole);

        let predict =
            |sums: &[Effects], row: usize| model.combine(residuals[row].location, residuals[row].variance, sums[row]);
        let error = |sums: &[Effects], row: usize| predict(sums, row).error(residuals[row].log_effort);
        let usual = mean_size(inexact().map(|row| (error(&sums, row), 1.0))).ln();
        let b = regress(Loss::Gamma, priors.scale, &|row| {
            unless_exact(row, Response::new(error(&sums, row).abs(), usual))
        })?;
        rows().for_each(|row| sums[row][2] = b.held_out[row].mean as f32);
        let c = regress(Loss::Gamma, priors.skew, &|row| {
            let error = error(&sums, row);
            unless_exact(row, Response { observed: error.abs(), offset: usual, sign: error.signum() })
        })?;
        let d =
            regress(Loss::Logistic, priors.exact, &|row| Some(Response::new(residuals[row].is_exact.into(), exact?)))?;
        rows()
            .for_each(|row| [sums[row][3], sums[row][4]] = [c.held_out[row].mean as f32, d.held_out[row].mean as f32]);

        let predictions = rows().map(|row| predict(&sums, row)).collect();
        let effects = table.vocabulary.iter().enumerate().map(|(term, (key, _))| {
            let [a, b, c, d] = [&a, &b, &c, &d].map(|posterior| posterior.weights[term]);
            (*key, [a.mean, a.variance, b.mean, c.mean, d.mean].map(|effect| effect as f32))
        });
        Ok((Self { effects: effects.collect(), unseen_variance: a.unseen_variance as f32, ..model }, predictions))
    }

    /// Adds to the location of terms, in log effort.
    pub fn add_effects(&mut self, effects: &[(u64, f64)]) {
        effects
            .iter()
            .for_each(|&(key, effect)| self.effects.entry(key).or_default()[0] += (effect / self.unit) as f32);
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.effects.capacity() * size_of::<(u64, Effects)>()
    }

    /// From the ensemble's location and variance.
    pub fn predict(&self, location: f64, variance: f64, terms: &[Term]) -> Prediction {
        let mut sums = Effects::default();
        for &Term { group, key, value } in terms {
            let unseen = [0.0, if group == Group::Rare { self.unseen_variance } else { 0.0 }, 0.0, 0.0, 0.0];
            let mut effects = self.effects.get(&key).unwrap_or(&unseen).map(|effect| effect * value as f32);
            effects[1] *= value as f32;
            sums.iter_mut().zip(effects).for_each(|(sum, effect)| *sum += effect);
        }
        self.combine(location, variance, sums)
    }

    fn combine(&self, location: f64, variance: f64, sums: Effects) -> Prediction {
        let [a, variance_of_a, b, c, d] = sums.map(f64::from);
        Prediction {
            location: location + self.unit * a,
            log_scale: (self.noise + variance + self.unit.powi(2) * variance_of_a).ln() / 2.0
                + b.clamp(-3.0, self.max_log_scale),
            skew: c.clamp(-self.max_skew, self.max_skew),
            exact: self.exact.map(|exact| exact + d),
        }
    }
}

/// A robust standard deviation of misses in log effort. Fewer than four are made up with misses of a half, and no
/// history is trusted to be more regular than half a percent.
pub fn deviation(misses: impl Iterator<Item = f64>) -> f64 {
    let mut misses: Vec<_> = misses.collect();
    misses.resize(misses.len().max(4), 0.5);
    robust_rms(&misses).max(0.005)
}

/// The weighted mean size of standardised errors. It is above zero.
pub fn mean_size(errors: impl Iterator<Item = (f64, f64)>) -> f64 {
    crate::stats::summary::weighted_mean(errors.map(|(error, weight)| (error.abs().min(MAX_ERROR), weight))).max(1e-3)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::stats::random::stream;

    /// The reference is the truth that the sample is drawn from: two kinds of work, N(0, 0.2²) and N(0.5, 0.6²).
    #[test]
    fn it_recovers_each_kinds_location_and_scale() {
        let (mut random, truth) = (stream(1, 0), [(0.0, 0.2), (0.5, 0.6)]);
        let terms = |row: usize| vec![Term { group: Group::Common, key: row as u64 % 2, value: 1.0 }];
        let residuals = (0..4_000).map(|row| {
            let log_effort = truth[row % 2].0 + truth[row % 2].1 * random.sample::<f64, _>(StandardNormal);
            Residual { location: 0.0, variance: 0.0, log_effort, is_exact: false }
        });
        let (table, progress) = (TermTable::new(4_000, terms), crate::methods::Progress::default());
        let fitted =
            LocationScale::fit(&table, &Vec::from_iter(residuals), false, &Priors::default(), progress.whole());
        let model = fitted.unwrap().0;
        let [low, high] = [0, 1].map(|kind| model.predict(0.0, 0.0, &terms(kind)));
        assert!(low.location.abs() < 0.03 && (high.location - 0.5).abs() < 0.05, "{low:?} {high:?}");
        assert!(((high.log_scale - low.log_scale).exp() - 3.0).abs() < 0.3, "{low:?} {high:?}");
    }
}
