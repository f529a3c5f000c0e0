//! How far the errors of work that is done at about the same time move together.
//!
//! Tickets of one day may share much, and those of one quarter little. So the mean correlation between two items of a
//! run is learned for runs of three lengths, from the normal scores of the history's held-out errors.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use super::Priors;
use super::timeline::Timeline;
use crate::stats::summary::{correlation, mean, posterior_mean};
use crate::stats::vector::dot;

/// Each is four times the one before.
const RUN_LENGTHS: [usize; 3] = [10, 40, 160];
/// The grid of correlations has steps of this size, up to 0.8.
const STEP: f64 = 0.005;

/// For each of the run lengths.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RunCorrelation([f64; RUN_LENGTHS.len()]);

impl RunCorrelation {
    pub fn constant(correlation: f64) -> Self {
        Self([correlation; RUN_LENGTHS.len()])
    }

    /// `ranks` say where each effort fell in its forecast, in the order of the file. Without dates that order stands in for time, unless it is that of effort.
    pub fn fit(timeline: &Timeline, ranks: &[f64], priors: &Priors) -> Self {
        let efforts: Vec<_> = timeline.history.projects.iter().map(|project| project.effort.get().ln()).collect();
        if !timeline.is_dated && correlation(&efforts[1..], &efforts[..efforts.len() - 1]) > 0.8 {
            return Self::default();
        }
        let ranks = (0..ranks.len()).map(|place| ranks[if timeline.is_dated { timeline.rows[place] } else { place }]);
        let scores: Vec<_> = ranks.map(|rank| Normal::standard().inverse_cdf(rank.clamp(0.001, 0.999))).collect();
        Self::of_scores(&scores, if timeline.is_dated { priors.visible_correlation } else { 1.0 }, priors)
    }

    /// Posterior means. The scores show the share `visible` of the correlation.
    fn of_scores(scores: &[f64], visible: f64, priors: &Priors) -> Self {
        let mut shorter = None;
        Self(RUN_LENGTHS.map(|length| {
            let (seen, noise) = within_runs(scores, length);
            let loss = |shared: f64| {
                let noise = noise / visible * (1.0 + length as f64 * shared);
                noise.ln() + ((seen / visible - shared) / noise).powi(2) / 2.0
            };
            let losses = prior(shorter, priors).into_iter().map(|(shared, prior)| (shared, prior + loss(shared)));
            *shorter.insert(posterior_mean(&losses.collect::<Vec<_>>()))
        }))
    }

    pub fn toward(self, other: Self, share: f64) -> Self {
        Self(std::array::from_fn(|run| self.0[run] + share * (other.0[run] - self.0[run])))
    }

    /// For a run of so many projects.
    pub fn of(self, count: usize) -> f64 {
        let place = (count as f64 / RUN_LENGTHS[0] as f64).log(4.0).clamp(0.0, 1.999_999);
        let below = place as usize;
        self.0[below] + place.fract() * (self.0[below + 1] - self.0[below])
    }
}

/// The mean correlation between two scores of one run, and its standard error if there is none.
fn within_runs(scores: &[f64], length: usize) -> (f64, f64) {
    let (mut products, mut weights, mut squared_weights) = (0.0, 0.0, 0.0);
    for lag in 1..length.min(scores.len()) {
        let (weight, pairs) = ((length - lag) as f64, scores.len() - lag);
        products += weight * dot(&scores[..pairs], &scores[lag..]);
        weights += weight * pairs as f64;
        squared_weights += weight * weight * pairs as f64;
    }
    // Ties at the estimate shrink the scores, and their products twice over.
    let power = mean(scores.iter().map(|score| score * score)).clamp(0.3, 1.0);
    (products / weights / (power * power), squared_weights.sqrt() / weights / power)
}

/// Correlations, each with minus the log of its prior probability. In the shortest run there is none, as likely as not,
/// and otherwise it is exponential. A longer run keeps a share of that of the `shorter` one.
fn prior(shorter: Option<f64>, priors: &Priors) -> Vec<(f64, f64)> {
    let &Priors { period_correlation: usual, least_lasting_correlation: least, .. } = priors;
    let exponential = |shared: f64| (shared, shared / usual - (STEP / usual).ln());
    match shorter {
        None => (1..=160).map(|step| exponential(f64::from(step) * STEP)).chain([(0.0, 0.0)]).collect(),
        Some(shorter) => {
            (0..=10).map(|step| (shorter * (least + (1.0 - least) * f64::from(step) / 10.0), 0.0)).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::stats::random::stream;

    /// Scores of unit variance, a fifth of which each batch shares.
    fn in_batches(size: usize) -> RunCorrelation {
        let (mut random, mut shared) = (stream(1, 0), 0.0);
        let scores = (0..40_000).map(|place| {
            if place % size == 0 {
                shared = random.sample(StandardNormal);
            }
            0.2f64.sqrt() * shared + 0.8f64.sqrt() * random.sample::<f64, _>(StandardNormal)
        });
        RunCorrelation::of_scores(&scores.collect::<Vec<_>>(), 1.0, &Priors::default())
    }

    #[test]
    fn what_few_neighbours_share_fades_in_a_long_run_and_what_many_share_lasts() {
        let (brief, lasting) = (in_batches(10), in_batches(400));
        assert!((brief.of(10) - 0.127).abs() < 0.02 && brief.of(160) < 0.07, "{brief:?}");
        assert!((lasting.of(10) - 0.2).abs() < 0.05 && lasting.of(160) > 0.13, "{lasting:?}");
    }
}
