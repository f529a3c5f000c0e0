//! Work that has stayed open is harder than work in general, so it is calibrated by landmark analysis: each age band
//! is fitted on the projects that stayed open longer than its age, starting from the band below.
//!
//! ```text
//! μ ← μ + σ δ₁        ln σ ← ln σ + δ₂        logit π ← logit π + δ₃
//! ```
//!
//! Each δ is the posterior mode under N(0, age effect² × the share of projects that ended since the band below).

use serde::{Deserialize, Serialize};

use super::Priors;
use super::location_scale::{Prediction, Residual, mean_size};
use super::timeline::Timeline;
use crate::stats::glm::{self, Loss, Observation};

/// In days.
const AGES: [f64; 10] = [0.0, 1.0, 2.0, 4.0, 7.0, 14.0, 30.0, 60.0, 120.0, 240.0];

/// The δs of each of the first ages, as far up as five projects remain.
#[derive(Debug, Serialize, Deserialize)]
pub struct AgeBands(Vec<[f64; 3]>);

struct Record {
    prediction: Prediction,
    residual: Residual,
    weight: f64,
    days: f64,
}

impl Record {
    fn error(&self) -> Option<f64> {
        (!self.residual.is_exact).then(|| self.prediction.error(self.residual.log_effort))
    }
}

impl AgeBands {
    pub fn fit<'a>(
        timeline: &Timeline,
        results: impl Iterator<Item = (&'a Prediction, &'a Residual)>,
        priors: &Priors,
    ) -> Self {
        let records =
            results.zip(timeline.weights()).zip(timeline.durations()).filter_map(|((result, weight), days)| {
                // What age does to work changes slowly, and long-open work is scarce, so old projects count for more here.
                Some(Record { prediction: *result.0, residual: *result.1, weight: weight.cbrt(), days: days? })
            });
        let (mut records, mut bands) = (Vec::from_iter(records), Vec::new());
        let usual = mean_size(records.iter().filter_map(|record| Some((record.error()?, record.weight)))).ln();
        for age in AGES {
            let before = records.len() as f64;
            records.retain(|record| record.days > age);
            if records.len() < 5 {
                break;
            }
            let prior = priors.age_effect * (1.0 - records.len() as f64 / before).sqrt();
            bands.push(fit_band(&mut records, usual, prior));
        }
        Self(bands)
    }

    pub fn apply(&self, prediction: Prediction, days_open: Option<f64>) -> Prediction {
        // Today is not over, so work that has been open for some days may yet end after just so many.
        let reached = days_open.map_or(0, |days| AGES.partition_point(|age| age + 1.0 <= days));
        self.0.iter().take(reached).fold(prediction, |prediction, band| shifted(prediction, *band))
    }
}

/// Fits each δ in turn, and shifts the records by it. `usual` is the log of the errors' mean size.
fn fit_band(records: &mut [Record], usual: f64, prior: f64) -> [f64; 3] {
    std::array::from_fn(|part| {
        let observation = |record: &Record| {
            let (observed, offset) = match part {
                0 => (record.error()?, 0.0),
                1 => (record.error()?.abs(), usual),
                _ => (record.residual.is_exact.into(), record.prediction.exact?),
            };
            Some(Observation { inputs: [1.0], offset, observed, weight: record.weight })
        };
        // Log odds vary three times as much as the others.
        let (loss, prior) = [(Loss::Huber, prior), (Loss::Gamma, prior), (Loss::Logistic, 3.0 * prior)][part];
        let mut band = [0.0; 3];
        [band[part]] = glm::fit(loss, &Vec::from_iter(records.iter().filter_map(observation)), [prior.max(1e-6)]);
        records.iter_mut().for_each(|record| record.prediction = shifted(record.prediction, band));
        band[part]
    })
}

fn shifted(prediction: Prediction, [location, log_scale, exact]: [f64; 3]) -> Prediction {
    Prediction {
        location: prediction.location + prediction.log_scale.exp() * location,
        log_scale: prediction.log_scale + log_scale,
        exact: prediction.exact.map(|log_odds| log_odds + exact),
        ..prediction
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// SciPy 1.17.1: `minimize_scalar(lambda m: huber(2, x - m).sum() + m * m / (2 * 0.6 ** 2))`.
    #[test]
    fn the_shift_of_location_is_hubers_estimate_under_its_prior() {
        let mut records = [0.2, -0.5, 1.0, 0.7, 6.0].map(|log_effort| Record {
            prediction: Prediction { location: 0.0, log_scale: 0.0, skew: 0.0, exact: None },
            residual: Residual { location: 0.0, variance: 0.0, log_effort, is_exact: false },
            weight: 1.0,
            days: 1.0,
        });
        assert!((fit_band(&mut records, 0.0, 0.6)[0] - 0.501_639).abs() < 1e-3);
    }
}
