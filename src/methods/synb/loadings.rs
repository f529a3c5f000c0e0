//! What a project's error has in common with those of other projects.

use std::collections::BTreeMap;

use super::correlation::RunCorrelation;

/// How a project's standardised error goes with those of others. The sum of the products of two projects' loadings is
/// their model correlation.
#[derive(Clone, Default)]
pub struct Loadings {
    pub on_bags: Vec<f64>,
    /// Each has a key, which projects share if they have the cause in common.
    pub on_causes: Vec<(Cause, f64)>,
    pub in_runs: RunCorrelation,
}

/// What makes several forecasts err together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The team's overall level is not known well, or is on the move.
    Level,
    /// A column has a value that the history never had: a category with this fingerprint, or else a number.
    Novelty(usize, Option<u64>),
}

impl Loadings {
    /// Of a project that shares this much of its standard deviation with all others.
    pub fn on_level(share: f64, in_runs: RunCorrelation) -> Self {
        Self { on_bags: Vec::new(), on_causes: vec![(Cause::Level, share)], in_runs }
    }

    /// Of a forecast that has no bags, and is moved this share of the way to another.
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        let mut causes = BTreeMap::new();
        for (loadings, weight) in [(self, 1.0 - share), (other, share)] {
            loadings
                .on_causes
                .iter()
                .for_each(|(cause, loading)| *causes.entry(*cause).or_default() += weight * loading);
        }
        Self {
            on_bags: other.on_bags.iter().map(|loading| share * loading).collect(),
            on_causes: causes.into_iter().collect(),
            in_runs: self.in_runs.toward(other.in_runs, share),
        }
    }
}
