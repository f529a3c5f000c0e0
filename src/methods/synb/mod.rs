//! The default method: a synthetic-bootstrap ensemble of RVMs on log effort, whose intervals are
//! calibrated on its own out-of-sample errors. `docs/methods.md` walks through the stages.

mod bases;
mod calibration;
mod checks;
mod donors;
mod encoder;
mod ensemble;
mod eras;
mod forecaster;
mod large_effects;
mod mixture;
mod number;
mod online;
mod outliers;
mod pace;
mod pooled;
mod predictor;
mod reduced;
mod refinement;
mod shape;
mod terms;
mod timeline;
mod total;

pub use predictor::Predictor;
pub use total::{Summand, Ties, risk_shares, simulate};

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::progress::{Cancelled, Share};
use super::report::Trial;
use crate::history::History;
use ensemble::BAGS;
use reduced::ReducedModels;

#[derive(Clone, Copy, Debug)]
pub struct Fitting {
    pub seed: u64,
    pub depth: Depth,
    /// Whether to cross-validate, for a report.
    pub with_trials: bool,
}

/// How long a fit may search. It matters only where a history is long or has much text.
#[derive(Clone, Copy, Debug)]
pub enum Depth {
    Thorough,
    /// For a fit that a question or a report waits for.
    Quick,
}

impl Depth {
    /// How many bags are fitted. Those of a long history differ little, so a few can stand for all.
    fn bags(self, projects: usize) -> usize {
        match (self, projects) {
            (Self::Quick, 600..) => BAGS / 4,
            _ => BAGS,
        }
    }

    /// Priors are tuned on the last projects that hold this many terms.
    fn tuning_terms(self) -> usize {
        match self {
            Self::Thorough => 1_000_000,
            Self::Quick => 100_000,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SynbModel {
    full: Arc<Predictor>,
    pub reduced: ReducedModels,
}

impl SynbModel {
    pub fn fit(history: &History, fitting: Fitting, share: Share) -> Result<(Self, Vec<Trial>), Cancelled> {
        let (full, trials) = Predictor::fit(history, fitting, share)?;
        Ok((Self { full: Arc::new(full), reduced: ReducedModels::of(history, fitting.seed) }, trials))
    }

    /// The predictor that does without these columns. It is fitted now, unless it is at hand.
    pub fn predictor(&self, lacking: &[usize]) -> Arc<Predictor> {
        if lacking.is_empty() { self.full.clone() } else { self.reduced.without(lacking) }
    }
}
