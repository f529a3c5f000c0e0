//! A Bayesian linear learner that reads projects one at a time, in time linear in their terms.
//!
//! Each weight has its own Gaussian (assumed-density filtering). Where there are dates, certainty
//! fades as work goes by, so the weights follow a team that changes.

use rayon::prelude::*;

use super::Depth;
use super::terms::{GROUPS, TermTable};
use super::timeline::{recency, steps};
use crate::methods::progress::{Cancelled, Share};
use crate::stats::glm::Loss;
use crate::stats::summary::weighted_mean;

const FOLDS: usize = 5;
const MAX_MOVES_UP: usize = 2;
const MAX_MOVES_DOWN: usize = 4;
/// In nats. A move that gains less may be chance.
const LEAST_GAIN: f64 = 2.0;
const USUAL_DRIFT: f64 = 0.5;

/// What one project shows.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub observed: f64,
    /// The learner's prediction is multiplied by `sign` and added to `offset`.
    pub offset: f64,
    pub sign: f64,
}

impl Outcome {
    pub fn new(observed: f64, offset: f64) -> Self {
        Self { observed, offset, sign: 1.0 }
    }
}

pub struct Lesson<'a> {
    pub table: &'a TermTable,
    pub loss: Loss,
    pub outcomes: Vec<Option<Outcome>>,
    pub is_dated: bool,
    /// For each group, the prior variance that it adds to a project's prediction, before tuning.
    pub priors: [f64; GROUPS],
    /// The prior log odds that there is nothing to learn.
    pub scepticism: f64,
    pub depth: Depth,
}

#[derive(Clone, Copy, Default)]
pub struct Gaussian {
    pub mean: f64,
    pub variance: f64,
}

pub struct Learned {
    /// For each term.
    pub weights: Vec<Gaussian>,
    /// For each project, from a learner that had not seen it; with dates, from one that had seen only earlier steps.
    pub held_out: Vec<Gaussian>,
    /// For each group, the variance of a term never seen.
    pub unseen: [f64; GROUPS],
}

/// The priors of the groups, then how much of a prior's variance comes back in the length of the history.
type Tuning = [f64; GROUPS + 1];
const DRIFT: usize = GROUPS;

#[derive(Clone, Copy)]
struct Weight {
    mean: f32,
    variance: f32,
    prior: f32,
    last_seen: f32,
}

struct Learner<'a> {
    lesson: &'a Lesson<'a>,
    weights: Vec<Weight>,
    /// The share of a prior's variance that comes back with each project.
    drift: f32,
}

impl Lesson<'_> {
    pub fn learn(&self, share: Share) -> Result<Learned, Cancelled> {
        let count = self.outcomes.len();
        if self.outcomes.iter().all(Option::is_none) {
            share.finish()?;
            let nothing = |count| vec![Gaussian::default(); count];
            return Ok(Learned {
                weights: nothing(self.table.vocabulary.len()),
                held_out: nothing(count),
                unseen: [0.0; GROUPS],
            });
        }
        let rehearsal = Rehearsal::of(self);
        let tuning = rehearsal.tune(share)?;
        let trust = rehearsal.trust(&tuning);
        let mut learner = Learner::new(self, &tuning);
        let held_out = if self.is_dated {
            learner.replay(0)
        } else {
            let folds = (0..FOLDS).into_par_iter().map(|fold| {
                let mut learner = Learner::new(self, &tuning);
                (0..count).filter(|row| row % FOLDS != fold).for_each(|row| learner.read(row));
                (fold..count).step_by(FOLDS).map(|row| learner.predict(row)).collect::<Vec<_>>()
            });
            let (folds, ()) =
                rayon::join(|| folds.collect::<Vec<_>>(), || (0..count).for_each(|row| learner.read(row)));
            (0..count).map(|row| folds[row % FOLDS][row / FOLDS]).collect()
        };
        share.finish()?;
        let trusted = |mean: f64, variance: f64| Gaussian { mean: trust * mean, variance: trust * variance };
        let weights = learner
            .weights
            .iter()
            .map(|weight| trusted(weight.mean.into(), weight.faded(count as f32, learner.drift).into()));
        Ok(Learned {
            weights: weights.collect(),
            held_out: held_out.iter().map(|predicted| trusted(predicted.mean, predicted.variance)).collect(),
            unseen: self.term_priors(&tuning).map(|prior| trust * prior),
        })
    }

    fn term_priors(&self, tuning: &Tuning) -> [f64; GROUPS] {
        std::array::from_fn(|group| tuning[group] / self.table.loads[group].max(0.1))
    }
}

/// The end of a history, on which settings are tried by how well they forecast later work.
struct Rehearsal<'a> {
    lesson: &'a Lesson<'a>,
    first: usize,
    weights: Vec<f64>,
}

impl<'a> Rehearsal<'a> {
    fn of(lesson: &'a Lesson<'a>) -> Self {
        let (rows, mut terms) = (lesson.table.rows(), 0);
        let first = rows.iter().rposition(|row| {
            terms += row.len();
            terms > lesson.depth.tuning_terms()
        });
        let first = first.unwrap_or(0);
        Self { lesson, first, weights: recency(rows.len() - first).into_iter().map(f64::sqrt).collect() }
    }

    fn predict(&self, tuning: &Tuning) -> Vec<Gaussian> {
        Learner::new(self.lesson, tuning).replay(self.first)
    }

    fn loss(&self, predictions: &[Gaussian], trust: f64) -> f64 {
        let scored = self.lesson.outcomes[self.first..].iter().zip(&self.weights).zip(predictions);
        let loss = |Outcome { observed, offset, sign }, predicted: f64| {
            self.lesson.loss.value(observed, offset + sign * predicted)
        };
        scored
            .filter_map(|((outcome, weight), predicted)| Some(weight * loss((*outcome)?, trust * predicted.mean)))
            .sum()
    }

    /// Moves one setting at a time, by a factor of four, while that clearly helps.
    fn tune(&self, share: Share) -> Result<Tuning, Cancelled> {
        let Lesson { table, priors, is_dated, .. } = *self.lesson;
        let loss = |tuning: &Tuning| self.loss(&self.predict(tuning), 1.0);
        let mut best: Tuning =
            std::array::from_fn(|setting| priors.get(setting).copied().unwrap_or(f64::from(is_dated) * USUAL_DRIFT));
        let mut least = loss(&best);
        let in_use = |setting: &usize| table.loads.get(*setting).map_or(is_dated, |load| *load > 0.0);
        for setting in (0..=DRIFT).rev().chain([DRIFT]).filter(in_use) {
            share.check()?;
            let moved = |tuning: Tuning, factor: f64| {
                let tuning = std::array::from_fn(|index| tuning[index] * if index == setting { factor } else { 1.0 });
                (loss(&tuning), tuning, factor)
            };
            let (up, down) = rayon::join(|| moved(best, 4.0), || moved(best, 0.25));
            let (mut next, moves) = if up.0 < down.0 { (up, MAX_MOVES_UP) } else { (down, MAX_MOVES_DOWN) };
            for _ in 0..moves {
                if next.0 > least - LEAST_GAIN {
                    break;
                }
                (least, best) = (next.0, next.1);
                next = moved(best, next.2);
            }
        }
        Ok(best)
    }

    /// The posterior mean of a factor on all that was learned. To keep or drop it whole would make the
    /// model jump where the evidence is even.
    fn trust(&self, tuning: &Tuning) -> f64 {
        let predictions = self.predict(tuning);
        let losses = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2]
            .map(|trust| (trust, self.loss(&predictions, trust) + trust * self.lesson.scepticism));
        let least = losses.iter().map(|(_, loss)| *loss).fold(f64::MAX, f64::min);
        weighted_mean(losses.map(|(trust, loss)| (trust, (least - loss).exp())))
    }
}

impl Weight {
    #[inline]
    fn faded(&self, now: f32, drift: f32) -> f32 {
        (self.variance + self.prior * drift * (now - self.last_seen)).min(self.prior)
    }
}

impl<'a> Learner<'a> {
    fn new(lesson: &'a Lesson<'a>, tuning: &Tuning) -> Self {
        let priors = lesson.term_priors(tuning).map(|prior| prior as f32);
        let weights = lesson.table.vocabulary.iter().map(|&(_, group)| Weight {
            mean: 0.0,
            variance: priors[group as usize],
            prior: priors[group as usize],
            last_seen: 0.0,
        });
        Self { lesson, weights: weights.collect(), drift: (tuning[DRIFT] / lesson.outcomes.len() as f64) as f32 }
    }

    /// Reads the projects from `first` on. Each step is predicted whole before it is read, since a
    /// model answers for work that finishes well after the last that it saw.
    fn replay(&mut self, first: usize) -> Vec<Gaussian> {
        let mut predictions = Vec::with_capacity(self.lesson.outcomes.len() - first);
        for step in steps(self.lesson.outcomes.len() - first) {
            predictions.extend(step.clone().map(|row| self.predict(first + row)));
            step.for_each(|row| self.read(first + row));
        }
        predictions
    }

    fn predict(&self, row: usize) -> Gaussian {
        let (mut mean, mut variance) = (0.0, 0.0);
        for &(term, value) in &self.lesson.table.rows()[row] {
            let weight = &self.weights[term as usize];
            mean += weight.mean * value;
            variance += weight.faded(row as f32, self.drift) * value * value;
        }
        Gaussian { mean: mean.into(), variance: variance.into() }
    }

    fn read(&mut self, row: usize) {
        let Some(Outcome { observed, offset, sign }) = self.lesson.outcomes[row] else { return };
        let predicted = self.predict(row);
        let (pull, information) = self.lesson.loss.pull(observed, offset + sign * predicted.mean, predicted.variance);
        let damping = 1.0 + information * predicted.variance;
        let (step, narrowing) = ((sign * pull / damping) as f32, (information / damping) as f32);
        for &(term, value) in &self.lesson.table.rows()[row] {
            let weight = &mut self.weights[term as usize];
            let variance = weight.faded(row as f32, self.drift);
            weight.mean += variance * value * step;
            weight.variance = (variance - (variance * value).powi(2) * narrowing).max(0.0);
            weight.last_seen = row as f32;
        }
    }
}
