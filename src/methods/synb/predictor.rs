//! What one history teaches: a forecaster for work that the team has estimated, and one for other work.

use serde::{Deserialize, Serialize};

use super::checks::Checked;
use super::forecaster::Forecaster;
use super::mixture::Mixture;
use super::pace::Pace;
use super::timeline::Timeline;
use super::{Fitting, Ties, total};
use crate::history::{Description, History, Role, Value};
use crate::methods::Caveat;
use crate::methods::progress::{Cancelled, Share};
use crate::methods::report::Trial;

/// With fewer estimated projects than this, nothing can be learned of the team's estimates.
const MIN_ESTIMATED: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub struct Predictor {
    /// It learns from every project. If all of them were estimated, it needs an estimate too.
    general: Forecaster,
    /// Where only some were, for work that has an estimate, which is its starting point.
    anchored: Option<Forecaster>,
    /// The correlation between the errors of work that is done at about the same time.
    shared_error: f64,
    pace: Option<Pace>,
}

impl Predictor {
    pub fn fit(history: &History, fitting: Fitting, share: Share) -> Result<(Self, Vec<Trial>), Cancelled> {
        let (pace, history) = Pace::of(history);
        let timeline = Timeline::of(&history, fitting.seed);
        let anchor = history.column_with(Role::Estimate).filter(|_| pace.is_none());
        let estimated = timeline.keeping(|project| anchor.is_some_and(|column| !project.values[column].is_missing()));
        let general_anchor = anchor.filter(|_| estimated.len() == timeline.len());
        let is_mixed = (MIN_ESTIMATED..timeline.len()).contains(&estimated.len());
        let share = share.one_of(1 + usize::from(is_mixed));
        let (general, anchored) = rayon::join(
            || Forecaster::fit(&timeline, general_anchor, fitting, share),
            || is_mixed.then(|| Forecaster::fit(&estimated, anchor, fitting, share)).transpose(),
        );
        let ((general, mut checks), anchored) = (general?, anchored?);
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
        let trials = checks.into_iter().filter_map(|check| check.trial).collect();
        Ok((Self { general, anchored, shared_error, pace }, trials))
    }

    pub fn forecast(&self, project: &Description, caveats: &[Caveat]) -> (Mixture, Ties) {
        let (mut effort, ties) = self.forecaster(&project.values).forecast(project, caveats, self.shared_error);
        effort.shift(self.log_amount(&project.values));
        (effort, ties)
    }

    pub fn log_estimate(&self, values: &[Value]) -> f64 {
        self.forecaster(values).log_estimate(values) + self.log_amount(values)
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        self.general.size() + self.anchored.as_ref().map_or(0, Forecaster::size)
    }

    fn log_amount(&self, values: &[Value]) -> f64 {
        self.pace.as_ref().map_or(0.0, |pace| pace.amount(values).ln())
    }

    fn forecaster(&self, values: &[Value]) -> &Forecaster {
        self.anchored.as_ref().filter(|anchored| anchored.anchor_of(values).is_some()).unwrap_or(&self.general)
    }
}
