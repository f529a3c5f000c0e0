//! Many teams log effort in whole days or half hours. A budget of three days is then met by all that rounds to three.

use serde::{Deserialize, Serialize};

use crate::methods::distribution::ROUNDING;

/// A step is looked for among the smallest figure's parts, down to this many.
const MAX_PARTS: u32 = 16;
/// A figure is a multiple of a step if it is within this many steps of one.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step(pub f64);

impl Step {
    /// The largest that all of the figures are multiples of.
    pub fn common_to(figures: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let least = figures.clone().reduce(f64::min)?;
        let mut steps = (1..=MAX_PARTS).map(|parts| Self(least / f64::from(parts)));
        steps.find(|step| figures.clone().all(|figure| step.divides(figure)))
    }

    pub fn divides(self, figure: f64) -> bool {
        (figure / self.0 - (figure / self.0).round()).abs() <= TOLERANCE
    }

    /// Work that is done takes at least one step.
    pub fn round(self, effort: f64) -> f64 {
        (effort / self.0).round().max(1.0) * self.0
    }

    /// Efforts below the one that this gives are rounded to `effort` or less.
    pub fn limit(self, effort: f64) -> f64 {
        match (effort / self.0 * (1.0 + ROUNDING)).floor() {
            ..1.0 => 0.0,
            steps => (steps + 0.5) * self.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_is_the_largest_that_all_figures_share() {
        let step = |figures: &[f64]| Step::common_to(figures.iter().copied());
        assert_eq!(step(&[2.0, 3.0, 4.0]), Some(Step(1.0)));
        assert_eq!(step(&[16.0, 24.0, 40.0]), Some(Step(8.0)));
        assert_eq!(step(&[40.0, 52.37]), None);
    }
}
