//! Efforts that look mistyped: those whose misses stand far apart from all the rest.

use super::refinement::Case;
use crate::stats::summary::{robust_rms, sorted};

/// A stray is out by this many usual errors, by a factor of three, and by this much more than the miss before it.
const LEAST_ERRORS: f64 = 5.0;
const LEAST_MISS: f64 = 1.1;
const GAP: f64 = 1.5;
/// Strays are brought in to no less than this many usual errors.
const LEAST_EDGE: f64 = 3.0;

/// Strays then still count as misses, but stretch no spread, tail or mean.
pub fn bring_in_strays(cases: &mut [Case]) {
    let mut inexact: Vec<_> = cases.iter_mut().filter(|case| !case.is_exact).collect();
    let limit = limit(&inexact.iter().map(|case| case.log_effort - case.rough.centre).collect::<Vec<_>>());
    for case in &mut inexact {
        case.log_effort = case.log_effort.clamp(case.rough.centre - limit, case.rough.centre + limit);
    }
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
