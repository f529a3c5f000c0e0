//! Bayesian regression on sparse terms, by assumed-density filtering. It reads projects one at a time, in time linear
//! in their terms. Each weight has its own normal posterior, and a project with term values x updates it:
//!
//! ```text
//! v = Σ σⱼ² xⱼ²        μⱼ ← μⱼ + σⱼ² xⱼ g / (1 + I v)        σⱼ² ← σⱼ² − (σⱼ² xⱼ)² I / (1 + I v)
//! ```
//!
//! g and I are the score and the information of the loss. With dates, each variance grows back toward its prior as
//! work goes by, so that the weights follow a team that changes.

use rayon::prelude::*;
use strum::VariantArray;

use super::priors::TermPrior;
use super::terms::{GROUPS, Group, TermTable};
use super::timeline::{recency, tenths};
use crate::stats::glm::Loss;
use crate::stats::summary::posterior_mean;

const FOLDS: usize = 5;

/// What one project shows. The prediction is multiplied by `sign` and added to `offset` before it is compared.
#[derive(Clone, Copy)]
pub struct Response {
    pub observed: f64,
    pub offset: f64,
    pub sign: f64,
}

impl Response {
    pub fn new(observed: f64, offset: f64) -> Self {
        Self { observed, offset, sign: 1.0 }
    }
}

pub struct Regression<'a> {
    pub table: &'a TermTable,
    pub loss: Loss,
    /// One for each project that has something to show.
    pub responses: Vec<Option<Response>>,
    pub prior: TermPrior,
    /// The share of a prior variance that returns over the whole history. There is none without dates.
    pub forgetting: Option<f64>,
}

#[derive(Clone, Copy, Default)]
pub struct Gaussian {
    pub mean: f64,
    pub variance: f64,
}

pub struct Posterior {
    /// For each term.
    pub weights: Vec<Gaussian>,
    /// For each project, from a filter that had not seen it. With dates, that had seen only the earlier tenths.
    pub held_out: Vec<Gaussian>,
    /// The variance of the weight of a category that was never seen.
    pub unseen_variance: f64,
}

#[derive(Clone, Copy)]
struct Weight {
    mean: f32,
    variance: f32,
    prior: f32,
    last_seen: f32,
}

struct Filter<'a> {
    regression: &'a Regression<'a>,
    weights: Vec<Weight>,
    /// The share of a prior variance that returns with each project.
    forgetting: f32,
}

impl Regression<'_> {
    pub fn fit(&self) -> Posterior {
        let count = self.responses.len();
        if self.prior.variance == 0.0 || self.responses.iter().all(Option::is_none) {
            let zeros = |count| vec![Gaussian::default(); count];
            return Posterior {
                weights: zeros(self.table.vocabulary.len()),
                held_out: zeros(count),
                unseen_variance: 0.0,
            };
        }
        let variances = self.group_variances();
        let new_filter = || Filter::new(self, &variances, self.forgetting.unwrap_or(0.0));
        let mut filter = new_filter();
        let mut held_out = filter.predict_then_update();
        let shrinkage = self.shrinkage(&held_out);
        if self.forgetting.is_none() {
            let folds = (0..FOLDS).into_par_iter().map(|fold| {
                let mut filter = new_filter();
                (0..count).filter(|row| row % FOLDS != fold).for_each(|row| filter.update(row));
                (fold..count).step_by(FOLDS).map(|row| filter.predict(row)).collect::<Vec<_>>()
            });
            let folds: Vec<_> = folds.collect();
            held_out = (0..count).map(|row| folds[row % FOLDS][row / FOLDS]).collect();
        }
        let shrunk = |mean: f64, variance: f64| Gaussian { mean: shrinkage * mean, variance: shrinkage * variance };
        let at_end = |weight: &Weight| shrunk(weight.mean.into(), weight.variance_at(count, filter.forgetting).into());
        Posterior {
            weights: filter.weights.iter().map(at_end).collect(),
            held_out: held_out.iter().map(|predicted| shrunk(predicted.mean, predicted.variance)).collect(),
            unseen_variance: shrinkage * variances[Group::Rare as usize],
        }
    }

    /// The prior variance of one weight of each group, after two of MacKay's updates (empirical Bayes):
    /// prior ← prior × (1 + Σ μ² / prior) / (1 + Σ (1 − σ² / prior)).
    fn group_variances(&self) -> [f64; GROUPS] {
        let mut variances = std::array::from_fn(|group| {
            let is_unseen = matches!(Group::VARIANTS[group], Group::Rare | Group::Word);
            let variance = if is_unseen { self.prior.unseen_variance } else { self.prior.variance };
            variance / self.table.loads[group].max(0.1)
        });
        for _ in 0..2 {
            let (mut filter, mut sums) = (Filter::new(self, &variances, 0.0), [(1.0, 1.0); GROUPS]);
            (0..self.responses.len()).for_each(|row| filter.update(row));
            for (Weight { mean, variance, prior, .. }, (_, group)) in filter.weights.iter().zip(&self.table.vocabulary)
            {
                let (size, determined) = &mut sums[*group as usize];
                *size += f64::from(mean * mean / prior);
                *determined += f64::from(1.0 - variance / prior);
            }
            variances.iter_mut().zip(sums).for_each(|(variance, (size, determined))| *variance *= size / determined);
        }
        variances
    }

    /// The posterior mean of a factor from 0 to 1.2 on all that was learned, by how well that foretold later work.
    /// To keep or drop it whole would make the model jump where the evidence is even.
    fn shrinkage(&self, predictions: &[Gaussian]) -> f64 {
        let weights = recency(predictions.len());
        let losses = (0..=6).map(|step| f64::from(step) / 5.0).map(|factor| {
            let scored = self.responses.iter().zip(&weights).zip(predictions);
            let losses = scored.filter_map(|((response, weight), predicted)| {
                let Response { observed, offset, sign } = (*response)?;
                Some(weight.sqrt() * self.loss.value(observed, offset + sign * factor * predicted.mean))
            });
            (factor, losses.sum::<f64>() + factor * self.prior.scepticism)
        });
        posterior_mean(&losses.collect::<Vec<_>>())
    }
}

impl Weight {
    #[inline]
    fn variance_at(&self, row: usize, forgetting: f32) -> f32 {
        (self.variance + self.prior * forgetting * (row as f32 - self.last_seen)).min(self.prior)
    }
}

impl<'a> Filter<'a> {
    fn new(regression: &'a Regression<'a>, variances: &[f64; GROUPS], forgetting: f64) -> Self {
        let weights = regression.table.vocabulary.iter().map(|&(_, group)| {
            let prior = variances[group as usize] as f32;
            Weight { mean: 0.0, variance: prior, prior, last_seen: 0.0 }
        });
        Self {
            regression,
            weights: weights.collect(),
            forgetting: (forgetting / regression.responses.len() as f64) as f32,
        }
    }

    /// Each tenth is predicted whole before it is read, since a model answers for work that finishes well after the
    /// last that it saw.
    fn predict_then_update(&mut self) -> Vec<Gaussian> {
        let mut predictions = Vec::new();
        for tenth in tenths(self.regression.responses.len()) {
            predictions.extend(tenth.clone().map(|row| self.predict(row)));
            tenth.for_each(|row| self.update(row));
        }
        predictions
    }

    fn predict(&self, row: usize) -> Gaussian {
        let (mut mean, mut variance) = (0.0, 0.0);
        for &(term, value) in &self.regression.table.rows()[row] {
            let weight = &self.weights[term as usize];
            mean += weight.mean * value;
            variance += weight.variance_at(row, self.forgetting) * value * value;
        }
        Gaussian { mean: mean.into(), variance: variance.into() }
    }

    fn update(&mut self, row: usize) {
        let Some(Response { observed, offset, sign }) = self.regression.responses[row] else { return };
        let Gaussian { mean, variance } = self.predict(row);
        let (score, information) = self.regression.loss.score(observed, offset + sign * mean, variance);
        let damping = 1.0 + information * variance;
        let (step, narrowing) = ((sign * score / damping) as f32, (information / damping) as f32);
        for &(term, value) in &self.regression.table.rows()[row] {
            let weight = &mut self.weights[term as usize];
            let variance = weight.variance_at(row, self.forgetting);
            weight.mean += variance * value * step;
            weight.variance = (variance - (variance * value).powi(2) * narrowing).max(0.0);
            weight.last_seen = row as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::terms::Term;
    use super::*;

    /// statsmodels 0.15.0: the filtered state of `UnobservedComponents([0.5, 1, -0.2, 0.8], "local level")`, from a
    /// variance of 0.5, with the parameters `[1, 0]`.
    #[test]
    fn with_one_term_it_is_the_kalman_filter() {
        let table = TermTable::new(4, |_| vec![Term { group: Group::Bias, key: 0, value: 1.0 }]);
        let responses = [0.5, 1.0, -0.2, 0.8].map(|observed| Some(Response::new(observed, 0.0))).into();
        let prior = TermPrior { variance: 0.5, unseen_variance: 0.5, scepticism: 0.0 };
        let regression = Regression { table: &table, loss: Loss::Huber, responses, prior, forgetting: None };
        let mut filter = Filter::new(&regression, &[0.5; GROUPS], 0.0);
        filter.predict_then_update();
        let Gaussian { mean, variance } = filter.predict(3);
        assert!((mean - 0.35).abs() < 1e-6 && (variance - 0.166_666_67).abs() < 1e-6);
    }
}
