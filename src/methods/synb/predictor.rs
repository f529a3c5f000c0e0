//! A forecaster for work that the team has estimated, and one for other work.

use serde::{Deserialize, Serialize};

use super::correlation::RunCorrelation;
use super::forecaster::{Experience, Fitting, Forecaster};
use super::loadings::Loadings;
use super::predictive::Predictive;
use super::timeline::Timeline;
use super::validation::Validated;
use crate::history::{Description, Role, TrainingSet, Value};
use crate::methods::{Cancelled, MIN_PROJECTS, Subtask, Trial};

#[derive(Debug, Serialize, Deserialize)]
pub struct Predictor {
    /// It learns from every project. If all of them were estimated, it needs an estimate too.
    general: Forecaster,
    /// Where only some were estimated: it learns effort as a multiple of the estimate.
    anchored: Option<Forecaster>,
    /// The correlation between the errors of work that is done at about the same time.
    in_runs: RunCorrelation,
}

impl Predictor {
    pub fn fit(history: &TrainingSet, fitting: Fitting, share: Subtask) -> Result<(Self, Vec<Trial>), Cancelled> {
        let timeline = Timeline::of(history, fitting.seed);
        let anchor = history.column_with(Role::Estimate);
        let estimated = timeline.keeping(|project| anchor.is_some_and(|column| !project.values[column].is_missing()));
        let is_mixed = (MIN_PROJECTS..timeline.len()).contains(&estimated.len());
        let share = share.one_of(1 + usize::from(is_mixed));
        let (general, anchored) = rayon::join(
            || Forecaster::fit(&timeline, anchor.filter(|_| estimated.len() == timeline.len()), fitting, share),
            || is_mixed.then(|| Forecaster::fit(&estimated, anchor, fitting, share)).transpose(),
        );
        let ((general, mut results), mut anchored) = (general?, anchored?);
        results.sort_unstable_by_key(|result| result.row);
        // Where few projects were estimated, the others may say more than the estimates do.
        let gain = |own: &[Validated]| own.iter().map(|own| results[own.row].score - own.score).sum::<f64>();
        anchored.take_if(|(_, own)| 2 * own.len() < timeline.len() && gain(own) <= 0.0);
        for own in anchored.iter_mut().flat_map(|(_, own)| own.drain(..)) {
            let row = own.row;
            results[row] = own;
        }
        let ranks: Vec<_> = results.iter().map(|result| result.rank).collect();
        let in_runs = RunCorrelation::fit(&timeline, &ranks, fitting.priors);
        let trials = results.into_iter().filter_map(|result| result.trial).collect();
        Ok((Self { general, anchored: anchored.map(|(forecaster, _)| forecaster), in_runs }, trials))
    }

    pub fn forecast(&self, project: &Description) -> (Predictive, Loadings) {
        let (effort, loadings) = self.forecaster(&project.values).forecast(project);
        (effort, Loadings { in_runs: self.in_runs, ..loadings })
    }

    pub fn log_estimate(&self, values: &[Value]) -> f64 {
        self.forecaster(values).log_estimate(values)
    }

    /// That of the forecaster of such work.
    pub(super) fn experience(&self, values: &[Value]) -> Experience {
        self.forecaster(values).experience
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.general.bytes() + self.anchored.as_ref().map_or(0, Forecaster::bytes)
    }

    fn forecaster(&self, values: &[Value]) -> &Forecaster {
        self.anchored.as_ref().filter(|anchored| anchored.anchor_of(values).is_some()).unwrap_or(&self.general)
    }
}
