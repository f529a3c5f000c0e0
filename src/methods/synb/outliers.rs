//! Efforts whose misses stand far apart from all the rest. They may be real disasters or typing errors.

use super::refinement::Case;
use crate::stats::summary::{robust_rms, sorted};

/// An outlier is out by this many usual errors, by a factor of three, and by this much more than the miss before it.
const LEAST_ERRORS: f64 = 5.0;
const LEAST_MISS: f64 = 1.1;
const GAP: f64 = 1.5;
/// Outliers are brought in to no less than this many usual errors.
const LEAST_EDGE: f64 = 3.0;
/// An outlier that is out by a larger factor is taken as mistyped: minutes for hours, or a lost decimal point.
const MAX_REAL_FACTOR: f64 = 25.0;

/// Brings outliers in to the edge of the other misses (winsorising), so that they count as misses but stretch no
/// spread. Gives the log effort of each that may be real, for the tails of the errors' shape to reach.
pub fn winsorise(cases: &mut [Case]) -> Vec<Option<f64>> {
    let miss = |case: &Case| if case.is_exact { 0.0 } else { case.log_effort - case.rough.centre };
    let limit = limit(&cases.iter().filter(|case| !case.is_exact).map(miss).collect::<Vec<_>>());
    let brought_in = cases.iter_mut().map(|case| {
        let (miss, actual) = (miss(case), case.log_effort);
        (miss.abs() > limit).then(|| case.log_effort = case.rough.centre + limit.copysign(miss))?;
        (miss.abs() <= MAX_REAL_FACTOR.ln()).then_some(actual)
    });
    brought_in.collect()
}

/// The size to which misses of log effort are cut. A tail that thins out with no gap has no limit.
fn limit(misses: &[f64]) -> f64 {
    let usual = robust_rms(misses);
    let sizes = sorted(misses.iter().map(|miss| miss.abs()));
    let is_gap = |pair: &&[f64]| pair[1] > (LEAST_ERRORS * usual).max(LEAST_MISS).max(GAP * pair[0]);
    sizes[sizes.len() * 4 / 5..].windows(2).find(is_gap).map_or(f64::INFINITY, |pair| pair[0].max(LEAST_EDGE * usual))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_misses_beyond_a_gap_are_cut() {
        let long_tail: Vec<_> = (1..400).map(|rank| 0.3 * (400.0 / f64::from(rank)).ln()).collect();
        assert_eq!(limit(&long_tail), f64::INFINITY);
        assert_eq!(limit(&[long_tail.as_slice(), &[4.6, -4.5]].concat()), long_tail[0]);
    }
}
