//! The few terms with a large effect, such as one product among hundreds whose work takes a quarter of the usual.
//!
//! Terms of one group share a prior, which shrinks them all toward nothing when most have no effect. So a term whose
//! projects are clearly apart gets its least-squares weight first, by forward selection. The threshold is Foster and
//! George's risk inflation criterion: t² > 2 ln(number of terms), here with a margin.

use rustc_hash::FxHashMap;

use super::refinement::{Case, spread_of};
use super::terms::{Group, TermTable};

/// Added to the threshold, since errors have heavier tails than normal ones.
const MARGIN: f64 = 8.0;
const MIN_PROJECTS: f64 = 4.0;
/// In usual errors. The shared priors can learn a smaller effect.
const LEAST_EFFECT: f64 = 1.5;

/// Sums over the projects that have a term, of its value x and their miss y.
#[derive(Clone, Copy, Default)]
struct Regression {
    count: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Regression {
    fn with(self, x: f64, y: f64) -> Self {
        Self { count: self.count + 1.0, xx: self.xx + x * x, xy: self.xy + x * y, yy: self.yy + y * y }
    }

    /// The squared t statistic, or 0 if the effect is small or rests on few projects. Noise is taken to be at
    /// least `usual`.
    fn evidence(self, usual: f64) -> f64 {
        let explained = self.xy * self.xy / self.xx;
        let is_large = self.count >= MIN_PROJECTS && explained / self.count >= (LEAST_EFFECT * usual).powi(2);
        if is_large { explained / ((self.yy - explained) / (self.count - 1.0)).max(usual * usual) } else { 0.0 }
    }
}

/// Gives the key and the weight of each such term. Each case's centre is moved by what the other cases show.
pub fn fit(table: &TermTable, cases: &mut [Case]) -> Vec<(u64, f64)> {
    let inexact: Vec<_> = (0..cases.len()).filter(|&row| !cases[row].is_exact).collect();
    let mut misses: Vec<_> = cases.iter().map(|case| case.log_effort - case.rough.centre).collect();
    let usual = spread_of(&inexact.iter().map(|&row| misses[row]).collect::<Vec<_>>());
    let threshold = 2.0 * (table.vocabulary.len() as f64).ln() + MARGIN;
    let entries =
        || inexact.iter().flat_map(|&row| table.rows()[row].iter().map(move |&(term, x)| (term, row, x.into())));

    let mut alone = vec![Regression::default(); table.vocabulary.len()];
    entries().for_each(|(term, row, x)| alone[term as usize] = alone[term as usize].with(x, misses[row]));
    let evidence = |term: u32| alone[term as usize].evidence(usual);
    let names_a_kind =
        |term: u32| matches!(table.vocabulary[term as usize].1, Group::Common | Group::Rare | Group::Word);
    let mut candidates: Vec<_> =
        (0..alone.len() as u32).filter(|&term| names_a_kind(term) && evidence(term) > threshold).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    // A category says it more surely than the words that go with it.
    let is_word = |term: u32| table.vocabulary[term as usize].1 == Group::Word;
    candidates.sort_by(|&a, &b| is_word(a).cmp(&is_word(b)).then(evidence(b).total_cmp(&evidence(a))));
    let mut holders: FxHashMap<_, Vec<(usize, f64)>> = candidates.iter().map(|&term| (term, Vec::new())).collect();
    for (term, row, x) in entries() {
        holders.get_mut(&term).into_iter().for_each(|holders| holders.push((row, x)));
    }

    let chosen = candidates.into_iter().filter_map(|term| {
        let left = holders[&term].iter().fold(Regression::default(), |sums, &(row, x)| sums.with(x, misses[row]));
        (left.evidence(usual) > threshold).then(|| {
            for &(row, x) in &holders[&term] {
                cases[row].rough.centre += x * (left.xy - x * misses[row]) / (left.xx - x * x).max(f64::EPSILON);
                misses[row] -= x * left.xy / left.xx;
            }
            (table.vocabulary[term as usize].0, left.xy / left.xx)
        })
    });
    chosen.collect()
}
