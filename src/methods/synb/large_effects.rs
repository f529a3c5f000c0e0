//! Forward selection of the few terms with a large effect, such as one product among hundreds whose work takes a
//! quarter of the usual. The prior that a group of terms shares would shrink it toward nothing.
//!
//! A term with values x gets the least-squares weight Σxy / Σx² on the misses y, if it passes the risk inflation
//! criterion (Foster and George, 1994), with a margin: t² > 2 ln(number of terms) + margin.

use rustc_hash::FxHashMap;

use super::Priors;
use super::location_scale::{Residual, deviation};
use super::terms::{Group, TermTable};

/// Sums over the projects that have a term, of its value x and their miss y.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Sums {
    fn with(self, x: f64, y: f64) -> Self {
        Self { count: self.count + 1.0, xx: self.xx + x * x, xy: self.xy + x * y, yy: self.yy + y * y }
    }

    /// The squared t statistic, or 0 if the effect is below `least` or rests on fewer than four projects.
    /// Noise is taken to be at least `usual`.
    fn evidence(self, usual: f64, least: f64) -> f64 {
        let explained = self.xy * self.xy / self.xx;
        let is_large = self.count >= 4.0 && explained / self.count >= least * least;
        if is_large { explained / ((self.yy - explained) / (self.count - 1.0)).max(usual * usual) } else { 0.0 }
    }
}

/// Gives the key and the weight of each such term. Each project's location is moved by what the others show.
pub fn fit(table: &TermTable, residuals: &mut [Residual], priors: &Priors) -> Vec<(u64, f64)> {
    let inexact: Vec<_> = (0..residuals.len()).filter(|&row| !residuals[row].is_exact).collect();
    let mut misses: Vec<_> = residuals.iter().map(Residual::miss).collect();
    let usual = deviation(inexact.iter().map(|&row| misses[row]));
    let least = priors.least_large_effect * usual;
    let threshold = 2.0 * (table.vocabulary.len() as f64).ln() + priors.large_effect_margin;
    let entries =
        || inexact.iter().flat_map(|&row| table.rows()[row].iter().map(move |&(term, x)| (term, row, x.into())));

    let mut alone = vec![Sums::default(); table.vocabulary.len()];
    entries().for_each(|(term, row, x)| alone[term as usize] = alone[term as usize].with(x, misses[row]));
    let evidence = |term: u32| alone[term as usize].evidence(usual, least);
    let names_a_kind =
        |term: u32| matches!(table.vocabulary[term as usize].1, Group::Common | Group::Rare | Group::Word);
    let mut candidates: Vec<_> =
        (0..alone.len() as u32).filter(|&term| names_a_kind(term) && evidence(term) > threshold).collect();
    // A category says it more surely than the words that go with it.
    let is_word = |term: u32| table.vocabulary[term as usize].1 == Group::Word;
    candidates.sort_by(|&a, &b| is_word(a).cmp(&is_word(b)).then(evidence(b).total_cmp(&evidence(a))));
    let mut holders: FxHashMap<_, Vec<(usize, f64)>> = candidates.iter().map(|&term| (term, Vec::new())).collect();
    for (term, row, x) in entries().take_while(|_| !candidates.is_empty()) {
        holders.get_mut(&term).into_iter().for_each(|holders| holders.push((row, x)));
    }

    let chosen = candidates.into_iter().filter_map(|term| {
        let left = holders[&term].iter().fold(Sums::default(), |sums, &(row, x)| sums.with(x, misses[row]));
        (left.evidence(usual, least) > threshold).then(|| {
            for &(row, x) in &holders[&term] {
                residuals[row].location += x * (left.xy - x * misses[row]) / (left.xx - x * x).max(f64::EPSILON);
                misses[row] -= x * left.xy / left.xx;
            }
            (table.vocabulary[term as usize].0, left.xy / left.xx)
        })
    });
    chosen.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// statsmodels 0.15.0: `OLS([1.1, 1.9, 1.4, 2.4, 1.7], ones(5)).fit().tvalues ** 2`.
    #[test]
    fn the_evidence_is_the_squared_t_statistic() {
        let sums = [1.1, 1.9, 1.4, 2.4, 1.7].into_iter().fold(Sums::default(), |sums, miss| sums.with(1.0, miss));
        assert!((sums.evidence(0.1, 1.0) - 58.979_591_84).abs() < 1e-7 && sums.evidence(0.1, 2.0) == 0.0);
    }
}
