//! How a forecaster fares on the projects of its own history, each forecast without it.

use rayon::prelude::*;

use super::calibration::{Calibration, Record};
use super::mixture::Mixture;
use super::timeline::{Timeline, steps};
use crate::methods::report::Trial;
use crate::methods::{Confidence, Distribution};

const MAX_REFIT_ROWS: usize = 20_000;

/// How a project of the history fared against a forecast made without it.
pub struct Checked {
    pub row: usize,
    /// Where its effort fell in that forecast, from 0 to 1.
    pub rank: f64,
    /// Winkler's score of the usual interval, on log effort.
    pub score: f64,
    /// With calibration held out too, if that was asked for.
    pub trial: Option<Trial>,
}

impl Checked {
    /// For each row of the history, its place among the checks of all of them.
    pub fn places(checks: &[Self]) -> Vec<usize> {
        let mut places = vec![0; checks.len()];
        checks.iter().enumerate().for_each(|(place, check)| places[check.row] = place);
        places
    }
}

fn forecast(calibration: &Calibration, record: &Record) -> Mixture {
    calibration.mixture(&[calibration.correct(record.guess, record.estimate, None)], record.estimate, None)
}

/// Scores each project's guess. For its trial, calibration is redone without the project's own tenth of the history.
pub fn check(timeline: &Timeline, records: &[Record], calibration: &Calibration, with_trials: bool) -> Vec<Checked> {
    let (projects, steps) = (&timeline.projects(), steps(records.len()).collect::<Vec<_>>());
    let checks = steps.into_par_iter().flat_map_iter(|step| {
        let others = records[..step.start].iter().rev().chain(&records[step.end..]).take(MAX_REFIT_ROWS);
        let others = others.map(|record| Record { duration: None, ..*record });
        let without = with_trials.then(|| Calibration::fit(&others.collect::<Vec<_>>()));
        step.map(move |place| {
            let (record, effort) = (&records[place], projects[place].effort.get());
            let mixture = forecast(calibration, record);
            Checked {
                row: timeline.rows[place],
                rank: mixture.rank(effort),
                score: mixture.interval(Confidence::USUAL).score(effort),
                trial: without.as_ref().map(|without| Trial::new(&forecast(without, record), effort)),
            }
        })
    });
    checks.collect()
}
