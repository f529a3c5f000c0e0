//! How a forecaster fares on the projects of its own history, each forecast without it.

use rayon::prelude::*;

use super::location_scale::Prediction;
use super::predictive::Predictive;
use super::reference_classes::Case;
use super::shape::Tails;
use super::timeline::{Timeline, tenths};
use crate::methods::{Confidence, Distribution, Trial};

pub struct Validated {
    pub row: usize,
    /// The probability integral transform: where its effort fell in the forecast, from 0 to 1.
    pub rank: f64,
    /// Winkler's score of the 80% interval, on log effort.
    pub score: f64,
    pub trial: Option<Trial>,
}

/// Scores the cases' `stacked` forecasts. With `refit`, each also gets a trial, for which the tails are fitted without
/// the project's own tenth of the history.
pub fn validate(
    timeline: &Timeline,
    predictions: &[Prediction],
    (cases, stacked): (&[Case], &[Predictive]),
    refit: Option<&(impl Fn(&mut dyn Iterator<Item = usize>) -> Tails + Sync)>,
) -> Vec<Validated> {
    let (projects, count) = (&timeline.projects(), timeline.len());
    let results = Vec::from_iter(tenths(count)).into_par_iter().flat_map_iter(|tenth| {
        let held_out = refit.map(|refit| refit(&mut (0..tenth.start).chain(tenth.end..count)));
        tenth.map(move |place| {
            let (case, own, effort) = (&cases[place], &stacked[place], projects[place].effort.get());
            let trial = |tails: &Tails| {
                let refitted = Predictive::of(tails, predictions[place], case.estimate);
                Trial::new(&own.moved_as(&case.forecast, &refitted), effort)
            };
            Validated {
                row: timeline.rows[place],
                rank: own.rank(effort),
                score: own.interval(Confidence::USUAL).score(effort),
                trial: held_out.as_ref().map(trial),
            }
        })
    });
    results.collect()
}
