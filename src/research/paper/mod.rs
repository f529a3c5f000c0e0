//! SynB-RVM as published: Song, Minku and Yao (2018), Algorithms 1 to 3.

mod combine;
mod kernel;
mod machine;
mod params;
mod training;
mod tuning;

pub use combine::Combine;
pub use machine::Machine;
pub use params::PaperParams;
use serde::{Deserialize, Serialize};
use training::{EncodedSet, prune};
pub use tuning::{BAGS, settle, widths};

use super::encoding::Encoding;
use crate::history::{TrainingSet, Value};
use crate::methods::distribution::ClippedNormal;
use crate::methods::progress::{Cancelled, Subtask};
use crate::methods::{HeldOut, Trial};
use crate::stats::splits::Split;

/// Each bag needs a square kernel matrix, and tuning fits thousands of bags.
pub const MAX_ROWS: usize = 2_000;
/// Enough to show which features matter.
const EXPLAINING_BAGS: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub struct PaperModel {
    encoding: Encoding,
    machines: Vec<Machine>,
    combine: Combine,
    pruning: bool,
    least_effort: f64,
}

impl PaperModel {
    /// Algorithm 2. Also gives the results on rows left out of bags, and the parameters that were used.
    pub fn fit(
        history: &TrainingSet,
        params: &PaperParams,
        splits: &[Split],
        seed: u64,
        share: Subtask,
    ) -> Result<(Self, HeldOut, PaperParams), Cancelled> {
        let tuning = if params.is_complete() { 0.0 } else { 0.95 };
        let settings = settle(history, params, splits, seed, share.part(tuning))?;
        let projects: Vec<_> = history.projects.iter().collect();
        let set = EncodedSet::new(&history.columns, &projects);
        let bags =
            set.fit_bags(settings.width, settings.displacement, settings.bags, seed, share.part(1.0 - tuning))?;
        let kept = prune(&bags, settings.prune);
        let mut unseen = vec![Vec::new(); projects.len()];
        kept.iter().flat_map(|bag| &bag.out_of_bag).for_each(|&(row, prediction)| unseen[row].push(prediction));
        let trials = unseen.iter().zip(&projects).filter(|(unseen, _)| !unseen.is_empty()).map(|(unseen, project)| {
            Trial::new(&settings.combine.apply(unseen, settings.pruning), project.effort.get())
        });
        let held_out = HeldOut::of(&trials.collect::<Vec<_>>());
        let model = Self {
            machines: kept.iter().map(|bag| bag.machine.clone()).collect(),
            combine: settings.combine,
            pruning: settings.pruning,
            least_effort: projects.iter().map(|project| project.effort.get()).fold(f64::MAX, f64::min),
            encoding: set.encoding,
        };
        Ok((model, held_out, settings.into()))
    }

    /// Algorithm 3. The mean is negative only if every bag's is.
    pub fn forecast(&self, values: &[Value]) -> ClippedNormal {
        let point = self.encoding.encode(values);
        self.combine
            .apply(&self.machines.iter().map(|machine| machine.predict(&point)).collect::<Vec<_>>(), self.pruning)
    }

    pub fn log_estimate(&self, values: &[Value]) -> f64 {
        let point = self.encoding.encode(values);
        let means = self
            .machines
            .iter()
            .take(EXPLAINING_BAGS)
            .map(|machine| machine.predict_mean(&point))
            .filter(|mean| *mean >= 0.0);
        crate::stats::summary::mean(means).max(self.least_effort).ln()
    }
}
