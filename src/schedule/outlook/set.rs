//! Open items that are left to the team's habits. They move together, by a one-factor Gaussian copula (Vasicek, 1987):
//!
//! ```text
//! P(item done by t | Z) = Φ((Φ⁻¹(F(t)) + √r Z) / √(1 − r))
//! ```

use std::sync::LazyLock;

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::Outlook;
use crate::schedule::grid::{Moment, first_passing};
use crate::schedule::waiting::Curve;

/// Up to this many items, the distribution of the count is exact. Beyond it, it is normal for each value of Z.
const MAX_EXACT: usize = 100;
/// There, items with nearly the same chance are taken together.
const BINS: usize = 256;

/// Values of Z, and their weights.
static FACTORS: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    const STEP: f64 = 0.2;
    (-27..=27).map(|step| STEP * f64::from(step)).map(|z| (z, STEP * Normal::standard().pdf(z))).collect()
});

pub struct Set {
    pub curves: Vec<Curve>,
    pub correlation: f64,
}

impl Set {
    /// Each chance as a normal score, with the number of items that have it.
    fn scores(&self, at: Moment) -> Vec<(f64, f64)> {
        let chances = (0..self.curves.len()).map(|place| self.item_by(place, at));
        let score = |chance: f64| Normal::standard().inverse_cdf(chance.clamp(0.0, 1.0));
        if self.curves.len() <= MAX_EXACT {
            return chances.map(|chance| (score(chance), 1.0)).collect();
        }
        let mut bins = [(0.0, 0.0); BINS + 1];
        for chance in chances {
            let (sum, count) = &mut bins[(chance * BINS as f64) as usize];
            *sum += chance;
            *count += 1.0;
        }
        bins.iter().filter(|(_, count)| *count > 0.0).map(|(sum, count)| (score(sum / count), *count)).collect()
    }

    fn given(&self, score: f64, factor: f64) -> f64 {
        Normal::standard().cdf((score + self.correlation.sqrt() * factor) / (1.0 - self.correlation).sqrt())
    }

    fn all_done(&self, scores: &[(f64, f64)]) -> f64 {
        let given =
            |factor| scores.iter().map(move |&(score, count)| self.given(score, factor).powf(count)).product::<f64>();
        FACTORS.iter().map(|&(factor, weight)| weight * given(factor)).sum()
    }

    /// The chance of each count or fewer.
    fn exact_counts(&self, scores: &[(f64, f64)]) -> Vec<f64> {
        let mut mixed = vec![0.0; scores.len() + 1];
        for &(factor, weight) in FACTORS.iter() {
            let mut at_most = vec![1.0; scores.len() + 1];
            for (place, &(score, _)) in scores.iter().enumerate() {
                let chance = self.given(score, factor);
                for count in (0..=place).rev() {
                    let below = count.checked_sub(1).map_or(0.0, |fewer| at_most[fewer]);
                    at_most[count] += chance * (below - at_most[count]);
                }
            }
            mixed.iter_mut().zip(at_most).for_each(|(sum, chance)| *sum += weight * chance);
        }
        mixed
    }

    /// For each value of Z: its weight, and the count's mean and standard deviation.
    fn moments(&self, scores: &[(f64, f64)]) -> Vec<(f64, f64, f64)> {
        let given = |&(factor, weight): &(f64, f64)| {
            let chances = scores.iter().map(|&(score, count)| (self.given(score, factor), count));
            let (mean, variance) = chances.fold((0.0, 1e-12), |(mean, variance), (chance, count)| {
                (mean + count * chance, variance + count * chance * (1.0 - chance))
            });
            (weight, mean, variance.sqrt())
        };
        FACTORS.iter().map(given).collect()
    }
}

impl Outlook for Set {
    fn finished_by(&self, at: Moment) -> Option<f64> {
        Some(if self.curves.len() == 1 { self.item_by(0, at) } else { self.all_done(&self.scores(at)) })
    }

    fn done_by(&self, at: Moment, probabilities: &[f64]) -> Vec<u64> {
        let (scores, items) = (self.scores(at), self.curves.len());
        let at_most: Box<dyn Fn(usize) -> f64> = if items <= MAX_EXACT {
            let counts = self.exact_counts(&scores);
            Box::new(move |count| counts[count])
        } else {
            let (moments, not_all) = (self.moments(&scores), 1.0 - self.all_done(&scores));
            Box::new(move |count| {
                let given = |&(weight, mean, deviation): &(f64, f64, f64)| {
                    weight * Normal::standard().cdf((count as f64 + 0.5 - mean) / deviation)
                };
                if count + 1 == items { not_all } else { moments.iter().map(given).sum::<f64>().min(not_all) }
            })
        };
        probabilities
            .iter()
            .map(|&probability| first_passing(items, |count| at_most(count) >= probability) as u64)
            .collect()
    }

    fn item_by(&self, place: usize, at: Moment) -> f64 {
        at.read(|knot| self.curves[place][knot])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::grid::KNOTS;

    fn counts(items: usize, correlation: f64) -> Vec<u64> {
        Set { curves: vec![vec![0.3; KNOTS.len()]; items], correlation }.done_by(Moment::at(5.0), &[0.1, 0.5, 0.9])
    }

    #[test]
    fn independent_items_give_binomial_counts_and_related_ones_give_wider_counts() {
        // SciPy 1.17.1: binom.ppf([0.1, 0.5, 0.9], n, 0.3).
        assert_eq!([counts(20, 0.0), counts(1_000, 0.0)], [[3, 6, 9], [281, 300, 319]]);
        let related = counts(1_000, 0.1);
        assert!(related[0] < 180 && related[2] > 430, "{related:?}");
    }
}
