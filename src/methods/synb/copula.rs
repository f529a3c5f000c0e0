//! The sum of many projects, by a one-factor Gaussian copula:
//!
//! ```text
//! total = Σ Qᵢ(Φ(√r Z + √(1 − r) Zᵢ))        r = 1 − (1 − period correlation)(1 − model correlation)
//! ```
//!
//! The period correlation is that within as long a run of the history's work. The model correlation comes of the
//! model's own error, which projects share: the bags' disagreement, the team's drift, and values that are new to it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rand::RngExt;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::loadings::Loadings;
use crate::methods::distribution::Simulated;
use crate::methods::{Confidence, Distribution, stop_if_abandoned};
use crate::stats::random::{shuffled, stream};
use crate::stats::summary::{sorted, weighted_mean};
use crate::stats::vector::{add_scaled, dot};

/// Each project's quantiles are tabled at so many normal scores, from −`REACH` to `REACH`.
const TABLE: usize = 46;
const REACH: f64 = 4.5;
/// Draws are made in this many blocks, each with its own random stream.
const BLOCKS: usize = 16;
/// A block has as many draws as make about `DRAWS` over all projects and blocks, within these bounds.
const BLOCK_SIZE: (usize, usize) = (128, 1_250);
const DRAWS: usize = 2_000_000;
const SCORE_COUNT: usize = 1 << 15;

/// Normal scores at even quantiles, shuffled, and then a block of them again. A project's Zᵢ are a stretch of these from
/// a random start, which is several times as fast as drawing each.
static SCORES: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let score = |rank: usize| Normal::standard().inverse_cdf((rank as f64 + 0.5) / SCORE_COUNT as f64);
    let mut scores: Vec<_> = shuffled(SCORE_COUNT, &mut stream(0, BLOCKS as u64)).into_iter().map(score).collect();
    scores.extend_from_within(..BLOCK_SIZE.1);
    scores
});

/// A project, ready to be added to others.
pub struct Summand<'a> {
    loadings: &'a Loadings,
    table: Table,
    /// Of its 95% interval.
    width: f64,
    expected: f64,
}

impl<'a> Summand<'a> {
    pub fn new(effort: &dyn Distribution, loadings: &'a Loadings) -> Self {
        stop_if_abandoned();
        let interval = effort.interval(Confidence::REPORTED[3]);
        Self { loadings, table: Table::of(effort), width: interval.upper - interval.lower, expected: effort.expected() }
    }
}

/// A project's effort as a function of a normal score.
#[derive(PartialEq, PartialOrd)]
struct Table {
    efforts: [f64; TABLE],
    /// The scores between which it takes just one effort, and that effort. Interpolating would blur its edges.
    point_mass: Option<(f64, f64, f64)>,
}

impl Table {
    fn of(effort: &dyn Distribution) -> Self {
        let normal = Normal::standard();
        let score = |place: usize| REACH * (2.0 * place as f64 / (TABLE - 1) as f64 - 1.0);
        let point_mass = effort.point_mass().map(|mass| {
            let up_to = effort.probability(mass.effort);
            let [from, to] = [up_to - mass.probability, up_to].map(|p| normal.inverse_cdf(p.clamp(0.0, 1.0)));
            (from, to, mass.effort)
        });
        Self { efforts: std::array::from_fn(|place| effort.quantile(normal.cdf(score(place)))), point_mass }
    }

    #[inline]
    fn at(&self, score: f64) -> f64 {
        const LAST: f64 = (TABLE - 1) as f64;
        let place = ((score + REACH) * (LAST / (2.0 * REACH))).clamp(0.0, LAST - 1e-5);
        let (below, share) = (usize::from(place as u8), place - f64::from(place as u8));
        let between = self.efforts[below] + share * (self.efforts[below + 1] - self.efforts[below]);
        self.point_mass
            .map_or(between, |(from, to, effort)| if (from..=to).contains(&score) { effort } else { between })
    }
}

/// The same projects always give the same draws.
pub fn simulate(items: &[Summand]) -> Simulated {
    let (normal, shared) = (Normal::standard(), shared(items));
    let mut tables: Vec<_> = items.iter().map(|item| &item.table).collect();
    // The order in which projects are listed must not change their total.
    tables.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    let block_size = (DRAWS / BLOCKS / items.len().max(1)).clamp(BLOCK_SIZE.0, BLOCK_SIZE.1);
    let draws = (0..BLOCKS).into_par_iter().flat_map_iter(|block| {
        stop_if_abandoned();
        let mut random = stream(0, block as u64);
        let stratum = |draw: usize| ((draw * BLOCKS + block) as f64 + 0.5) / (BLOCKS * block_size) as f64;
        let common: Vec<_> = (0..block_size).map(|draw| shared.sqrt() * normal.inverse_cdf(stratum(draw))).collect();
        let (mut sums, own_share) = (vec![0.0; block_size], (1.0 - shared).sqrt());
        for table in &tables {
            let own = &SCORES[random.random_range(0..SCORE_COUNT)..];
            for ((sum, common), own) in sums.iter_mut().zip(&common).zip(own) {
                *sum += table.at(common + own_share * own);
            }
        }
        sums
    });
    Simulated {
        sorted_draws: sorted(draws.collect::<Vec<_>>()),
        expected: items.iter().map(|item| item.expected).sum(),
    }
}

/// Each project's share of the variance of the sum: its own, and what it has in common with the others.
pub fn risk_shares(items: &[Summand]) -> Vec<f64> {
    let (shared, widths) = (shared(items), items.iter().map(|item| item.width).sum::<f64>());
    let covariance = |item: &Summand| item.width * ((1.0 - shared) * item.width + shared * widths);
    let whole: f64 = items.iter().map(covariance).sum();
    items.iter().map(|item| if whole > 0.0 { covariance(item) / whole } else { 1.0 / items.len() as f64 }).collect()
}

/// r. Each project is weighted by the width of its interval.
fn shared(items: &[Summand]) -> f64 {
    let period = weighted_mean(items.iter().map(|item| (item.loadings.in_runs.of(items.len()), item.width)));
    let mut of_bags = vec![0.0; items.iter().map(|item| item.loadings.on_bags.len()).max().unwrap_or(0)];
    let mut of_causes = BTreeMap::<_, f64>::new();
    let (mut own, mut widths, mut squared_widths) = (0.0, 0.0, 0.0);
    for &Summand { loadings: Loadings { on_bags, on_causes, .. }, width, .. } in items {
        // Forecasters may differ in their number of bags.
        add_scaled(&mut of_bags[..on_bags.len()], width, on_bags);
        own += width * width * dot(on_bags, on_bags);
        for &(cause, loading) in on_causes {
            *of_causes.entry(cause).or_default() += width * loading;
            own += (width * loading).powi(2);
        }
        (widths, squared_widths) = (widths + width, squared_widths + width * width);
    }
    let all = dot(&of_bags, &of_bags) + of_causes.values().map(|sum| sum * sum).sum::<f64>();
    let pairs = widths * widths - squared_widths;
    let model = if pairs > 1e-9 * squared_widths { ((all - own) / pairs).clamp(0.0, 0.95) } else { 0.0 };
    1.0 - (1.0 - period) * (1.0 - model)
}

#[cfg(test)]
mod tests {
    use super::super::RunCorrelation;
    use super::*;
    use crate::methods::distribution::ClippedNormal;

    /// SciPy 1.17.1: `norm(1000, sqrt(10 * 25 * (1 + 9 * 0.3))).ppf(0.9)`, for ten N(100, 5²) with a correlation of 0.3.
    #[test]
    fn normal_efforts_add_up_to_a_normal_total() {
        let loadings = Loadings { in_runs: RunCorrelation::constant(0.3), ..Loadings::default() };
        let items = [(); 10].map(|()| Summand::new(&ClippedNormal { mean: 100.0, deviation: 5.0 }, &loadings));
        assert!((simulate(&items).quantile(0.9) - 1_038.976_869).abs() < 0.7);
    }
}
