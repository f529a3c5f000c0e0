//! From the bags' Gaussians to one (sections 5.2.1 and 5.3).

use serde::{Deserialize, Serialize};

use crate::methods::distribution::ClippedNormal;
use crate::stats::summary::{mean, variance};

/// How the bags' means and deviations are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Combine {
    /// Plain means (Eq. 4).
    Mean,
    /// The expectations of a histogram of each (Eq. 5).
    Hist1d,
    /// The expectation of their joint histogram (Eq. 6).
    Hist2d,
}

impl Combine {
    pub(super) const ALL: [Self; 3] = [Self::Mean, Self::Hist1d, Self::Hist2d];

    /// With `pruning`, leaves out bags with a negative mean. If none would be left, it combines them
    /// all, and the negative result says so.
    pub(super) fn apply(self, bags: &[ClippedNormal], pruning: bool) -> ClippedNormal {
        let keeps_all = !pruning || bags.iter().all(|bag| bag.mean < 0.0);
        let kept = bags.iter().filter(|bag| keeps_all || bag.mean >= 0.0);
        let (means, deviations): (Vec<_>, Vec<_>) = kept.map(|bag| (bag.mean, bag.deviation)).unzip();
        let average = |values: Vec<f64>| match self {
            Self::Mean => mean(values),
            Self::Hist1d => binned_mean(&values, 1),
            // A joint histogram's expectation is that of its margins; only its bins differ.
            Self::Hist2d => binned_mean(&values, 2),
        };
        ClippedNormal { mean: average(means), deviation: average(deviations) }
    }
}

/// The mean of each value's bin's middle. Bins are equal, span the values, and follow Scott's rule.
fn binned_mean(values: &[f64], dimensions: i32) -> f64 {
    let (min, max) = values.iter().fold((f64::MAX, f64::MIN), |(min, max), &value| (min.min(value), max.max(value)));
    let scott = 3.5 * variance(values).sqrt() * (values.len() as f64).powf(-1.0 / f64::from(2 + dimensions));
    if scott <= 0.0 || max <= min {
        return min;
    }
    let bins = ((max - min) / scott).ceil();
    let width = (max - min) / bins;
    mean(values.iter().map(|value| min + width * (((value - min) / width).floor().min(bins - 1.0) + 0.5)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bags(means: &[f64]) -> Vec<ClippedNormal> {
        means.iter().map(|&mean| ClippedNormal { mean, deviation: mean.abs() / 10.0 }).collect()
    }

    #[test]
    fn negative_bags_are_pruned() {
        assert_eq!(Combine::Mean.apply(&bags(&[-10.0, 10.0, 30.0]), false).mean, 10.0);
        assert_eq!(
            Combine::Mean.apply(&bags(&[-500.0, 10.0, 30.0]), true),
            ClippedNormal { mean: 20.0, deviation: 2.0 }
        );
    }

    #[test]
    fn only_negative_bags_give_a_negative_mean() {
        for combine in Combine::ALL {
            assert_eq!(combine.apply(&bags(&[-10.0, -30.0]), true).mean, -20.0);
        }
    }

    #[test]
    fn histograms_average_the_middles_of_bins() {
        // The deviation is 15.5, so Scott's widths are 18.0 (six bins) and 23.7 (five).
        let bags = bags(&[[10.0, 110.0].as_slice(), &[32.0; 25]].concat());
        let middle = |bins: f64| 10.0 + 100.0 / bins * (0.5 + 25.0 * 1.5 + bins - 0.5) / 27.0;
        assert!((Combine::Hist1d.apply(&bags, true).mean - middle(6.0)).abs() < 1e-9);
        assert!((Combine::Hist2d.apply(&bags, true).mean - middle(5.0)).abs() < 1e-9);
    }
}
