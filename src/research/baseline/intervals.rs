//! Intervals for any learner (Song, Minku and Yao, section 7.4).

use crate::methods::distribution::ByQuantiles;
use crate::stats::summary::{quantile, sorted};

/// Eq. 11, in order, from estimates and actual efforts. An estimate of nothing has none.
pub fn balanced_errors(outcomes: &[(f64, f64)]) -> Vec<f64> {
    let errors = outcomes
        .iter()
        .filter(|(estimate, _)| *estimate > 0.0)
        .map(|&(estimate, actual)| (actual - estimate) / actual.min(estimate));
    sorted(errors.map(|error| error.clamp(-1e60, 1e60)))
}

/// Eq. 12.
pub fn empirical(estimate: f64, errors: &[f64]) -> ByQuantiles {
    let errors = errors.to_vec();
    ByQuantiles::new(move |probability| match quantile(&errors, probability) {
        error @ ..=0.0 => estimate / (1.0 - error),
        error => estimate * (1.0 + error),
    })
}

/// The spread of the bags' estimates. It leaves out the noise of the project itself, so it is too narrow.
pub fn bootstrap(estimates: impl Iterator<Item = f64>) -> ByQuantiles {
    let estimates = sorted(estimates);
    ByQuantiles::new(move |probability| quantile(&estimates, probability))
}
