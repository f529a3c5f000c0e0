//! The last stage: guesses are corrected by how earlier ones fared, and given a shape.
//!
//! Work that has stayed open is another population from work in general. So there is a ladder of
//! ages, and each rung is calibrated on the work that stayed open longer, starting from the rung below.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mixture::Mixture;
use super::online::Outcome;
use super::refinement::{Guess, KNEE, MEAN_SIZE, NEVER};
use super::shape::Shape;
use crate::stats::glm::{self, Loss, Observation};
use crate::stats::random::spaced;
use crate::stats::summary::{mean, weighted_mean};

const AGES: [f64; 10] = [0.0, 1.0, 2.0, 4.0, 7.0, 14.0, 30.0, 60.0, 120.0, 240.0];
const MIN_RUNG_ROWS: usize = 5;
/// Enough to fix a correction's few weights.
const MAX_CORRECTION_ROWS: usize = 20_000;
const INPUTS: usize = 5;
/// The prior deviation of each input's weight, the bias first.
const FIRST_PRIORS: [f64; INPUTS] = [0.05; INPUTS];
const RUNG_PRIORS: [f64; INPUTS] = [0.6, 0.15, 0.15, 0.15, 0.15];
/// How many errors must lie beyond a quantile for it to move half way to theirs.
const STIFFNESS: f64 = 30.0;
const RUNG_STIFFNESS: f64 = 15.0;

/// A finished project beside the guess that was made without it.
#[derive(Clone, Copy)]
pub struct Record {
    pub guess: Guess,
    pub estimate: Option<f64>,
    /// For an outlier, at the edge of the other misses.
    pub log_effort: f64,
    /// The true log effort of an outlier that may be real.
    pub outlier: Option<f64>,
    pub is_exact: bool,
    pub weight: f64,
    pub duration: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Calibration {
    all: Rung,
    /// One for each of the first [`AGES`].
    open: Vec<Rung>,
    /// The largest log effort.
    largest: f64,
}

#[derive(Debug, Serialize, Deserialize)]
struct Rung {
    correction: Correction,
    shape: Arc<Shape>,
}

/// Small regressions of what happened on what was guessed.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Correction {
    means: [f64; INPUTS],
    centre: [f64; INPUTS],
    spread: [f64; INPUTS],
    lean: [f64; INPUTS],
    tail: [f64; INPUTS],
    exact: [f64; INPUTS],
}

impl Calibration {
    pub fn fit(records: &[Record]) -> Self {
        let largest = records.iter().map(|record| record.outlier.unwrap_or(record.log_effort)).fold(f64::MIN, f64::max);
        let mut records = records.to_vec();
        // The shape takes up the errors' overall size, so this correction is judged against that.
        let size = weighted_mean(errors(&records).iter().map(|(error, weight)| (error.abs().min(4.0), *weight)));
        let correction = Correction::fit(&mut records, size.max(1e-3), FIRST_PRIORS);
        let errors = errors(&records);
        let mut shape = Shape::student(&errors).adapted(&errors, STIFFNESS);
        let all = Rung::new(correction, &shape, &records);
        // What age does to work changes slowly, and long-open work is scarce, so old records count for more here.
        records.iter_mut().for_each(|record| record.weight = record.weight.powf(0.3));
        let mut open: Vec<Rung> = Vec::new();
        for age in AGES {
            let before = records.len();
            records.retain(|record| record.duration.is_some_and(|days| days > age));
            if records.len() < MIN_RUNG_ROWS {
                break;
            }
            // A rung differs from the one below only through the work that left between them.
            let left = (1.0 - records.len() as f64 / before as f64).max(1e-6);
            let correction = Correction::fit(&mut records, MEAN_SIZE, RUNG_PRIORS.map(|prior| prior * left.sqrt()));
            shape = shape.adapted(&self::errors(&records), RUNG_STIFFNESS / left);
            open.push(Rung::new(correction, &shape, &records));
        }
        Self { all, open, largest }
    }

    pub fn correct(&self, guess: Guess, estimate: Option<f64>, days_open: Option<f64>) -> Guess {
        self.rungs(days_open).fold(guess, |guess, rung| rung.correction.apply(guess, estimate))
    }

    /// From guesses that have been [corrected](Self::correct).
    pub fn mixture(&self, guesses: &[Guess], estimate: Option<f64>, days_open: Option<f64>) -> Mixture {
        Mixture::new(self.rungs(days_open).last().unwrap_or(&self.all).shape.clone(), guesses, estimate, self.largest)
    }

    fn rungs(&self, days_open: Option<f64>) -> impl Iterator<Item = &Rung> {
        // Today is not over, so work that has been open for some days may yet end after just so many.
        let reached = days_open.map_or(0, |days| AGES.partition_point(|age| age + 1.0 <= days));
        std::iter::once(&self.all).chain(self.open.iter().take(reached))
    }
}

impl Rung {
    /// The records are corrected ones.
    fn new(correction: Correction, shape: &Shape, records: &[Record]) -> Self {
        let outliers = records.iter().filter_map(|record| Some((record.guess.error(record.outlier?), record.weight)));
        let total = records.iter().filter(|record| !record.is_exact).map(|record| record.weight).sum();
        Self { correction, shape: Arc::new(shape.reaching(&outliers.collect::<Vec<_>>(), total)) }
    }
}

fn errors(records: &[Record]) -> Vec<(f64, f64)> {
    let inexact = records.iter().filter(|record| !record.is_exact);
    inexact.map(|record| (record.guess.error(record.log_effort), record.weight)).collect()
}

fn raw_inputs(guess: Guess, estimate: Option<f64>) -> [f64; INPUTS] {
    let overrun = estimate.map_or(0.0, |estimate| guess.centre - estimate.ln());
    [1.0, guess.centre, guess.log_spread, overrun, guess.exact.max(-8.0) / 2.0]
}

impl Correction {
    /// Fits, and corrects the records' guesses so that their errors have a mean of `size`.
    fn fit(records: &mut [Record], size: f64, priors: [f64; INPUTS]) -> Self {
        let sample: Vec<_> = spaced(records.len(), MAX_CORRECTION_ROWS).map(|row| records[row]).collect();
        let means = std::array::from_fn(|input| match input {
            0 => 0.0,
            _ => mean(sample.iter().map(|record| raw_inputs(record.guess, record.estimate)[input])),
        });
        let mut correction = Self { means, ..Self::default() };
        let regress = |correction: &Self,
                       loss: Loss,
                       priors: [f64; INPUTS],
                       outcome: &dyn Fn(&Record, Guess) -> Option<Outcome>| {
            let observations = sample.iter().filter_map(|record| {
                let Outcome { observed, offset, sign } =
                    outcome(record, correction.apply(record.guess, record.estimate))?;
                Some(Observation {
                    inputs: correction.inputs(record.guess, record.estimate).map(|input| sign * input),
                    offset,
                    observed,
                    weight: record.weight,
                })
            });
            glm::fit(loss, &observations.collect::<Vec<_>>(), priors)
        };
        let miss = |record: &Record, guess: Guess| (!record.is_exact).then(|| guess.error(record.log_effort));
        correction.centre =
            regress(&correction, Loss::Centre, priors, &|record, guess| Some(Outcome::new(miss(record, guess)?, 0.0)));
        let size = size.ln();
        correction.spread = regress(&correction, Loss::Size, priors, &|record, guess| {
            Some(Outcome::new(miss(record, guess)?.abs(), size))
        });
        // The shape has an overall lean and tail of its own, so these two have no bias.
        let slopes = |scale: f64| std::array::from_fn(|input| if input == 0 { 1e-4 } else { scale * priors[input] });
        correction.lean = regress(&correction, Loss::Size, slopes(1.0), &|record, guess| {
            miss(record, guess).map(|miss| Outcome { sign: miss.signum(), ..Outcome::new(miss.abs(), size) })
        });
        let excess =
            |record: &Record, guess| miss(record, guess).map(|miss| miss.abs() - KNEE).filter(|excess| *excess > 0.0);
        let usual = mean(
            sample
                .iter()
                .filter_map(|record| excess(record, correction.apply(record.guess, record.estimate)))
                .map(|excess| excess.min(4.0)),
        );
        correction.tail = regress(&correction, Loss::Size, slopes(2.0), &|record, guess| {
            Some(Outcome::new(excess(record, guess)?, usual.ln()))
        });
        let hit = |record: &Record, guess: Guess| {
            (guess.exact > NEVER / 2.0).then_some(Outcome::new(f64::from(record.is_exact), guess.exact))
        };
        correction.exact = regress(&correction, Loss::Odds, priors.map(|prior| 3.0 * prior), &hit);
        records.iter_mut().for_each(|record| record.guess = correction.apply(record.guess, record.estimate));
        correction
    }

    fn inputs(&self, guess: Guess, estimate: Option<f64>) -> [f64; INPUTS] {
        let raw = raw_inputs(guess, estimate);
        std::array::from_fn(|input| (raw[input] - self.means[input]).clamp(-3.0, 3.0))
    }

    fn apply(&self, guess: Guess, estimate: Option<f64>) -> Guess {
        let inputs = self.inputs(guess, estimate);
        let sum =
            |weights: &[f64; INPUTS]| weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum::<f64>();
        Guess {
            centre: guess.centre + guess.log_spread.exp() * sum(&self.centre),
            log_spread: guess.log_spread + sum(&self.spread),
            exact: guess.exact + sum(&self.exact),
            lean: guess.lean + sum(&self.lean),
            tail: guess.tail + sum(&self.tail),
        }
    }
}
