//! The sum of many projects, whose errors move together.
//!
//! They share the model's own error, which the bags' disagreement shows, and the luck of the period,
//! which the history shows as likeness between the errors of neighbouring work.

use rand_distr::{Distribution as _, StandardNormal};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::checks::Checked;
use super::ensemble::BAGS;
use super::timeline::Timeline;
use crate::methods::distribution::Simulated;
use crate::methods::{Confidence, Distribution};
use crate::stats::random::stream;
use crate::stats::summary::{correlation, mean, sorted, weighted_mean};
use crate::stats::vector::add_scaled;

/// Each project's quantiles are tabled at normal scores from −`REACH` to `REACH`.
const REACH: f64 = 4.5;
const TABLE: usize = 46;
const BLOCKS: usize = 16;
/// With dates, the eras take up part of each period's luck, and the errors show about this share of it.
const VISIBLE: f64 = 0.7;
const NEIGHBOURS: usize = 10;
/// Bags disagree less than models of separate histories would, since they share their priors.
const UNDERSTATEMENT: f64 = 1.3;

/// How a project's error goes with those of others.
#[derive(Clone, Copy)]
pub struct Ties {
    /// How far each bag lies from the ensemble, as a share of the forecast's spread.
    pub leanings: [f64; BAGS],
    /// The share of its spread that comes from lying outside the history.
    pub novelty: f64,
    /// The correlation between the errors of work that is done at about the same time.
    pub shared_error: f64,
}

/// A project, ready to be added to others.
pub struct Summand<'a> {
    ties: &'a Ties,
    table: Table,
    /// Of its 95% interval.
    width: f64,
    expected: f64,
}

impl<'a> Summand<'a> {
    pub fn new(effort: &dyn Distribution, ties: &'a Ties) -> Self {
        let interval = effort.interval(Confidence::REPORTED[3]);
        Self { ties, table: Table::of(effort), width: interval.upper - interval.lower, expected: effort.expected() }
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
        let place = (score / REACH + 1.0).clamp(0.0, 1.999_999) / 2.0 * (TABLE - 1) as f64;
        let below = place as usize;
        let between = self.efforts[below] + (place - below as f64) * (self.efforts[below + 1] - self.efforts[below]);
        self.point_mass
            .map_or(between, |(from, to, effort)| if (from..=to).contains(&score) { effort } else { between })
    }
}

/// The correlation between the errors of neighbouring work. Without dates, the order of the file stands
/// in for time, unless the file is sorted by effort.
pub fn shared_error(timeline: &Timeline, checks: &[Checked]) -> f64 {
    let mut checks: Vec<_> = checks.iter().collect();
    if !timeline.is_dated {
        checks.sort_by_key(|check| check.row);
        let efforts: Vec<_> = timeline.history.projects.iter().map(|project| project.effort.get().ln()).collect();
        if correlation(&efforts[1..], &efforts[..efforts.len() - 1]) > 0.8 {
            return 0.0;
        }
    }
    let scores: Vec<_> =
        checks.iter().map(|check| Normal::standard().inverse_cdf(check.rank.clamp(0.001, 0.999))).collect();
    let pairs = || (1..=NEIGHBOURS).flat_map(|lag| scores.iter().zip(scores.iter().skip(lag)));
    // Ties at the estimate shrink the scores, and their products twice over.
    let power = mean(scores.iter().map(|score| score * score)).clamp(0.3, 1.0);
    let seen = mean(pairs().map(|(first, second)| first * second))
        / (power * power)
        / if timeline.is_dated { VISIBLE } else { 1.0 };
    let noise = 1.0 / (power * (pairs().count().max(1) as f64).sqrt());
    // The posterior mean: as likely as not there is none, and otherwise about 0.1.
    let candidates = (0..=160).map(|step| f64::from(step) / 200.0).map(|shared| {
        let prior = if shared == 0.0 { 0.0 } else { 0.05f64.ln() - shared / 0.1 };
        let noise = noise * (1.0 + 2.0 * NEIGHBOURS as f64 * shared);
        (shared, prior - noise.ln() - ((seen - shared) / noise).powi(2) / 2.0)
    });
    let peak = candidates.clone().map(|(_, log_odds)| log_odds).fold(f64::MIN, f64::max);
    weighted_mean(candidates.map(|(shared, log_odds)| (shared, (log_odds - peak).exp())))
}

/// The same projects always give the same draws.
pub fn simulate(items: &[Summand]) -> Simulated {
    let (normal, shared) = (Normal::standard(), shared(items));
    let mut tables: Vec<_> = items.iter().map(|item| &item.table).collect();
    // The order in which projects are listed must not change their total.
    tables.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    let block_size = (2_000_000 / BLOCKS / items.len().max(1)).clamp(128, 1_250);
    let draws = (0..BLOCKS).into_par_iter().flat_map_iter(|block| {
        let mut random = stream(0, block as u64);
        let stratum = |draw: usize| ((draw * BLOCKS + block) as f64 + 0.5) / (BLOCKS * block_size) as f64;
        let common: Vec<_> = (0..block_size).map(|draw| shared.sqrt() * normal.inverse_cdf(stratum(draw))).collect();
        let (mut sums, own_share) = (vec![0.0; block_size], (1.0 - shared).sqrt());
        for table in &tables {
            for (sum, common) in sums.iter_mut().zip(&common) {
                let own: f64 = StandardNormal.sample(&mut random);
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

fn shared(items: &[Summand]) -> f64 {
    let shared_error = weighted_mean(items.iter().map(|item| (item.ties.shared_error, item.width)));
    1.0 - (1.0 - shared_error) * (1.0 - model_error(items))
}

/// The mean correlation between two of the projects that comes of the model's own error, with each
/// project weighted by the width of its interval.
fn model_error(items: &[Summand]) -> f64 {
    let (mut leanings, mut novelty, mut own) = ([0.0; BAGS], 0.0, 0.0);
    let (mut widths, mut squared_widths) = (0.0, 0.0);
    let power = |leanings: &[f64; BAGS], novelty: f64| {
        UNDERSTATEMENT * mean(leanings.map(|leaning| leaning * leaning)) + novelty * novelty
    };
    for &Summand { ties, width, .. } in items {
        add_scaled(&mut leanings, width, &ties.leanings);
        novelty += width * ties.novelty;
        own += width * width * power(&ties.leanings, ties.novelty);
        (widths, squared_widths) = (widths + width, squared_widths + width * width);
    }
    let pairs = widths * widths - squared_widths;
    if pairs > 1e-9 * squared_widths { ((power(&leanings, novelty) - own) / pairs).clamp(0.0, 0.95) } else { 0.0 }
}
