//! Tests of whether methods differ. The tests below say which figures are SciPy's.

use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF, Normal};

use super::summary::{mean, sorted};

/// Up to this many pairs with no ties, Wilcoxon's distribution is counted out.
const MAX_EXACT: usize = 50;

/// From 1; equal values share the mean of their ranks. Also gives Σ(t³ − t) over the groups of t ties.
pub fn ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let order = sorted(values.iter().copied());
    let rank = |value: &f64| {
        (order.partition_point(|other| other < value) + order.partition_point(|other| other <= value) + 1) as f64 / 2.0
    };
    (
        values.iter().map(rank).collect(),
        order.chunk_by(|a, b| a == b).map(|ties| ties.len() as f64).map(|ties| ties.powi(3) - ties).sum(),
    )
}

/// The two-sided p-value of Wilcoxon's signed-rank test. Differences of zero are dropped.
pub fn wilcoxon(differences: &[f64]) -> f64 {
    let nonzero: Vec<_> = differences.iter().copied().filter(|difference| difference.abs() > 0.0).collect();
    let (ranks, ties) = ranks(&nonzero.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let (count, above) = (
        nonzero.len() as f64,
        nonzero.iter().zip(ranks).filter(|(difference, _)| **difference > 0.0).map(|(_, rank)| rank).sum::<f64>(),
    );
    let lesser = above.min(count * (count + 1.0) / 2.0 - above);
    if nonzero.len() <= MAX_EXACT && ties == 0.0 {
        let mut chances = vec![0.0; lesser as usize + 1];
        chances[0] = 1.0;
        for rank in 1..=nonzero.len() {
            for sum in (0..chances.len()).rev() {
                chances[sum] = (chances[sum] + sum.checked_sub(rank).map_or(0.0, |rest| chances[rest])) / 2.0;
            }
        }
        return (2.0 * chances.iter().sum::<f64>()).min(1.0);
    }
    two_sided(
        (lesser - count * (count + 1.0) / 4.0)
            / (count * (count + 1.0) * (2.0 * count + 1.0) / 24.0 - ties / 48.0).sqrt(),
    )
}

/// Vargha and Delaney's effect size: the chance that a value of the first sample is the larger.
pub fn a12(first: &[f64], second: &[f64]) -> f64 {
    let (ranks, _) = ranks(&[first, second].concat());
    (mean(ranks[..first.len()].iter().copied()) - (first.len() + 1) as f64 / 2.0) / second.len() as f64
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Friedman {
    /// That the methods are all alike.
    pub p: f64,
    pub mean_ranks: Vec<f64>,
    /// The method with the lowest mean rank.
    pub control: usize,
    /// That each method is like the control, by Holm's correction.
    pub holm: Vec<f64>,
}

/// `losses` has a row for each dataset, and in it one value for each of two or more methods.
pub fn friedman(losses: &[Vec<f64>]) -> Friedman {
    let ranked: Vec<_> = losses.iter().map(|row| ranks(row)).collect();
    let methods = losses.first().map_or(0, Vec::len);
    let (n, k) = (losses.len() as f64, methods as f64);
    let mean_ranks: Vec<_> = (0..methods).map(|method| mean(ranked.iter().map(|(ranks, _)| ranks[method]))).collect();
    let untied = 1.0 - ranked.iter().map(|(_, ties)| ties).sum::<f64>() / (n * k * (k * k - 1.0));
    let statistic = 12.0 * n / (k * (k + 1.0))
        * mean_ranks.iter().map(|rank| (rank - (k + 1.0) / 2.0).powi(2)).sum::<f64>()
        / untied;
    let p = ChiSquared::new(k - 1.0).ok().filter(|_| statistic > 0.0).map_or(1.0, |null| null.sf(statistic));

    let mut order: Vec<_> = (0..methods).collect();
    order.sort_by(|&a, &b| mean_ranks[a].total_cmp(&mean_ranks[b]));
    let (control, mut holm, mut floor) = (order.first().copied().unwrap_or(0), vec![1.0; methods], 0.0f64);
    for (left, &method) in order.iter().enumerate().skip(1).rev() {
        floor = floor.max(
            left as f64 * two_sided((mean_ranks[method] - mean_ranks[control]) / (k * (k + 1.0) / (6.0 * n)).sqrt()),
        );
        holm[method] = floor.min(1.0);
    }
    Friedman { p, mean_ranks, control, holm }
}

/// How many standard errors a hit rate lies above the level that was promised.
pub fn hit_surplus(hit: f64, level: f64, count: usize) -> f64 {
    (hit - level) / (level * (1.0 - level) / count.max(1) as f64).sqrt()
}

/// Wilson's 95% interval for a rate that was seen in so many trials, at least one.
pub fn wilson(rate: f64, count: usize) -> (f64, f64) {
    let pull = Normal::standard().inverse_cdf(0.975).powi(2) / count as f64;
    let (centre, reach) = (rate + pull / 2.0, (pull * rate * (1.0 - rate) + pull * pull / 4.0).sqrt());
    (((centre - reach) / (1.0 + pull)).max(0.0), ((centre + reach) / (1.0 + pull)).min(1.0))
}

/// The chance of so many successes or more.
pub fn at_least(successes: usize, trials: usize, chance: f64) -> f64 {
    let binomial = Binomial::new(chance, trials as u64).ok().zip(successes.checked_sub(1));
    binomial.map_or(1.0, |(binomial, fewer)| binomial.sf(fewer as u64))
}

fn two_sided(z: f64) -> f64 {
    2.0 * Normal::standard().sf(z.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(ours: f64, scipy: f64) {
        assert!((ours - scipy).abs() < 1e-7, "{ours} is not {scipy}");
    }

    /// From `scipy.stats.wilcoxon` and `mannwhitneyu`, SciPy 1.17.1.
    #[test]
    fn wilcoxon_and_a12_agree_with_scipy() {
        assert_close(wilcoxon(&[0.952, -0.147, 1.022, 0.43, 0.62, 0.59, 0.49, -0.08, 0.01]), 0.039_062_5);
        assert_close(wilcoxon(&(0..60).map(|step| f64::from(step * 7 % 11 - 4)).collect::<Vec<_>>()), 0.020_689_043_7);
        assert_close(wilcoxon(&[0.0; 3]), 1.0);
        assert_close(a12(&[1.0, 2.0, 2.0, 5.0, 7.0], &[2.0, 3.0, 3.0, 4.0]), 0.45);
    }

    /// From `scipy.stats.friedmanchisquare`, `rankdata` and `norm.sf`, SciPy 1.17.1, times Holm's factors.
    #[test]
    fn friedman_with_holm_agrees_with_scipy() {
        let losses = [[1, 2, 3, 4], [2, 1, 4, 3], [1, 3, 3, 5], [1, 2, 4, 3], [2, 3, 1, 4], [1, 2, 3, 3]];
        let test = friedman(&losses.map(|row| row.map(f64::from).to_vec()));
        assert_close(test.p, 0.011_633_009_3);
        test.holm
            .iter()
            .zip([1.0, 0.314_304_66, 2.0 * 0.025_347_32, 3.0 * 0.002_538_69])
            .for_each(|(ours, scipy)| assert_close(*ours, scipy));
    }
}
