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
mod mixture;
mod number;
mod online;
mod pace;
mod pooled;
mod refinement;
mod shape;
mod strays;
mod terms;
mod timeline;
mod total;

pub use total::{Summand, Ties, risk_shares, simulate};

use serde::{Deserialize, Serialize};

use super::progress::{Cancelled, Share};
use super::{Caveat, HeldOut};
use crate::history::{Description, History, Role, Value};
use checks::Checked;
use forecaster::Forecaster;
use mixture::Mixture;
use pace::Pace;
use timeline::Timeline;

/// With fewer estimated projects than this, nothing can be learned of the team's estimates.
const MIN_ESTIMATED: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub struct SynbModel {
    /// For work with no estimate from the team. It learns from every project.
    plain: Forecaster,
    /// For work with one, which is its starting point.
    anchored: Option<Forecaster>,
    /// The correlation between the errors of work that is done at about the same time.
    pub shared_error: f64,
    pace: Option<Pace>,
}

impl SynbModel {
    pub fn fit(history: &History, seed: u64, share: Share) -> Result<(Self, HeldOut), Cancelled> {
        let (pace, history) = Pace::of(history);
        let timeline = Timeline::of(&history, seed);
        let anchor = history.column_with(Role::Estimate).filter(|_| pace.is_none());
        let estimated = timeline.keeping(|project| anchor.is_some_and(|column| !project.values[column].is_missing()));
        let is_anchored = estimated.len() >= MIN_ESTIMATED;
        let share = share.one_of(1 + usize::from(is_anchored));
        let (plain, anchored) = rayon::join(
            || Forecaster::fit(&timeline, None, seed, share),
            || is_anchored.then(|| Forecaster::fit(&estimated, anchor, seed, share)).transpose(),
        );
        let ((plain, mut checks), anchored) = (plain?, anchored?);
        let anchored = anchored.and_then(|(forecaster, own_checks)| {
            // Where few projects were estimated, all the others may teach more than the estimates do.
            let loss = |of: &dyn Fn(&Checked) -> f64| own_checks.iter().map(of).sum::<f64>();
            let places = Checked::places(&checks);
            let helps = 2 * estimated.len() >= timeline.len()
                || loss(&|own| own.score) < loss(&|own| checks[places[own.row]].score);
            helps.then(|| {
                for check in own_checks {
                    let place = places[check.row];
                    checks[place] = check;
                }
                forecaster
            })
        });
        let shared_error = total::shared_error(&timeline, &checks);
        let trials: Vec<_> = checks.into_iter().filter_map(|check| check.trial).collect();
        Ok((Self { plain, anchored, shared_error, pace }, HeldOut::of(&trials)))
    }

    pub fn forecast(&self, project: &Description, caveats: &[Caveat]) -> (Mixture, Ties) {
        let (mut effort, ties) = self.forecaster(&project.values).forecast(project, caveats);
        effort.shift(self.log_amount(&project.values));
        (effort, ties)
    }

    pub fn log_estimate(&self, values: &[Value]) -> f64 {
        self.forecaster(values).log_estimate(values) + self.log_amount(values)
    }

    fn log_amount(&self, values: &[Value]) -> f64 {
        self.pace.as_ref().map_or(0.0, |pace| pace.amount(values).ln())
    }

    fn forecaster(&self, values: &[Value]) -> &Forecaster {
        self.anchored.as_ref().filter(|anchored| anchored.anchor_of(values).is_some()).unwrap_or(&self.plain)
    }
}
