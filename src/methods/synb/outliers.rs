//! Winsorising: a miss that stands beyond a gap from all the others is cut to the size of the largest of those.
//!
//! Such an effort may be a real disaster or a typing error. It then counts as a miss, but stretches no scale.

use super::Priors;
use super::location_scale::Residual;
use crate::stats::summary::{robust_rms, sorted};

/// Gives the true log effort of each outlier that may be real, for the tails to reach.
pub fn winsorise(residuals: &mut [Residual], priors: &Priors) -> Vec<Option<f64>> {
    let misses: Vec<_> = residuals.iter().filter(|residual| !residual.is_exact).map(Residual::miss).collect();
    let limit = limit(&misses, priors);
    let outliers = residuals.iter_mut().map(|residual| {
        let (miss, actual) = (residual.miss(), residual.log_effort);
        (!residual.is_exact && miss.abs() > limit)
            .then(|| residual.log_effort = residual.location + limit.copysign(miss))?;
        (miss.abs() <= priors.mistyped_factor.ln()).then_some(actual)
    });
    outliers.collect()
}

/// The size to which misses are cut: three standard deviations at least. The gap lies in the largest fifth of them, and
/// past it they are out by a factor of three or more. A tail that thins out with no gap has no limit.
fn limit(misses: &[f64], priors: &Priors) -> f64 {
    let (usual, sizes) = (robust_rms(misses), sorted(misses.iter().map(|miss| miss.abs())));
    let least = (priors.outlier_errors * usual).max(3f64.ln());
    let is_gap = |pair: &&[f64]| pair[1] > least.max(priors.outlier_gap * pair[0]);
    sizes[sizes.len() * 4 / 5..].windows(2).find(is_gap).map_or(f64::INFINITY, |pair| pair[0].max(3.0 * usual))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// NumPy 2.4.6: `clip(x, -m, m)`, where m is the largest size below the gap.
    #[test]
    fn only_misses_beyond_a_gap_are_cut() {
        let long_tail: Vec<_> = (1..400).map(|rank| 0.3 * (400.0 / f64::from(rank)).ln()).collect();
        assert_eq!(limit(&long_tail, &Priors::default()), f64::INFINITY);
        let residual = |&log_effort: &f64| Residual { location: 0.0, variance: 0.0, log_effort, is_exact: false };
        let mut residuals: Vec<_> = [3.0, -4.5].iter().chain(&long_tail).map(residual).collect();
        assert_eq!(winsorise(&mut residuals, &Priors::default())[..3], [Some(3.0), None, None]);
        assert_eq!([0, 1, 2].map(|row| residuals[row].log_effort), [long_tail[0], -long_tail[0], long_tail[0]]);
    }
}
