//! The stages in order: the ensemble, its refinement, and calibration. Each learns from the errors
//! that the one before made on projects that it had not seen.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibration::{Calibration, Record};
use super::checks::{Checked, check};
use super::donors::Donors;
use super::encoder::Encoder;
use super::ensemble::{BAGS, Drawn, Ensemble, Example, Votes};
use super::eras::Eras;
use super::mixture::Mixture;
use super::refinement::{Case, Guess, Refinement, Rough};
use super::terms::{self, TermTable};
use super::timeline::Timeline;
use super::total::Ties;
use super::{Fitting, large_effects, outliers};
use crate::history::{Description, Kind, Value};
use crate::methods::Caveat;
use crate::methods::distribution::ROUNDING;
use crate::methods::progress::{Cancelled, Share};
use crate::stats::summary::{mean, variance};

/// The bags draw from the last projects of the timeline, as many as fit in this many cells of bases.
const MAX_ENSEMBLE_CELLS: usize = 8_000_000;
/// Fewer actuals that equal their estimate may be chance.
const MIN_EXACT: usize = 2;
const MIN_INEXACT: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub struct Forecaster {
    roughing: Roughing,
    refinement: Refinement,
    calibration: Calibration,
    donors: Donors,
}

/// The first stage.
#[derive(Debug, Serialize, Deserialize)]
struct Roughing {
    encoder: Encoder,
    ensemble: Ensemble,
    /// The mean and deviation of log effort.
    size: (f64, f64),
}

impl Roughing {
    fn rough(&self, values: &[Value], votes: &Votes, drawn: Drawn) -> Rough {
        let (centre, disagreement) = votes.tally(drawn);
        let gaps: f64 = self.encoder.gaps(values).map(|axis| self.ensemble.slopes[axis].powi(2)).sum();
        Rough {
            centre: centre + self.encoder.estimate(values).map_or(0.0, f64::ln),
            doubt: self.ensemble.bag_share * disagreement + gaps,
        }
    }

    fn terms(&self, values: &[Value], point: &[f64], rough: Rough, is_past: bool) -> Vec<terms::Term> {
        terms::list(&self.encoder, values, point, (rough.centre - self.size.0) / self.size.1, is_past)
    }
}

impl Forecaster {
    pub fn fit(
        timeline: &Timeline,
        anchor: Option<usize>,
        Fitting { seed, depth, with_trials }: Fitting,
        share: Share,
    ) -> Result<(Self, Vec<Checked>), Cancelled> {
        let projects = timeline.projects();
        let encoder = Encoder::fit(timeline.columns(), &projects, anchor);
        let estimates: Vec<_> = projects.iter().map(|project| encoder.estimate(&project.values)).collect();
        let log_efforts: Vec<_> = projects.iter().map(|project| project.effort.get().ln()).collect();
        let mut exact: Vec<_> = projects
            .iter()
            .zip(&estimates)
            .map(|(project, estimate)| {
                estimate.is_some_and(|estimate| (project.effort.get() / estimate - 1.0).abs() <= ROUNDING)
            })
            .collect();
        if exact.iter().filter(|is_exact| **is_exact).count() < MIN_EXACT {
            exact.fill(false);
        }

        let inexact: Vec<_> = (0..projects.len()).filter(|&row| !exact[row]).collect();
        let learned = if inexact.len() < MIN_INEXACT { (0..projects.len()).collect() } else { inexact };
        let learned = &learned[learned.len().saturating_sub(MAX_ENSEMBLE_CELLS / (encoder.dimensions() + 400))..];
        let example = |&row: &usize| Example {
            time: timeline.time(row),
            values: &projects[row].values,
            target: log_efforts[row] - estimates[row].map_or(0.0, f64::ln),
        };
        let (ensemble, drawn_of_learned) =
            Ensemble::fit(&encoder, &learned.iter().map(example).collect::<Vec<_>>(), (seed, depth), share.part(0.5))?;
        let mut drawn = vec![Drawn::default(); projects.len()];
        learned.iter().zip(drawn_of_learned).for_each(|(&row, bags)| drawn[row] = bags);
        let size = (mean(log_efforts.iter().copied()), variance(&log_efforts).sqrt().max(0.1));
        let roughing = Roughing { encoder, ensemble, size };

        let point = |row: usize| roughing.encoder.point(&projects[row].values);
        let cases = (0..projects.len()).into_par_iter().map(|row| {
            share.check()?;
            let rough = roughing.rough(
                &projects[row].values,
                &roughing.ensemble.vote(&point(row), timeline.time(row)),
                drawn[row],
            );
            Ok(Case { rough, log_effort: log_efforts[row], is_exact: exact[row] })
        });
        let mut cases = cases.collect::<Result<Vec<_>, _>>()?;
        let table = TermTable::new(projects.len(), |row| {
            roughing.terms(&projects[row].values, &point(row), cases[row].rough, true)
        });
        share.part(0.1).finish()?;
        let large_effects = large_effects::fit(&table, &mut cases);
        let outliers = outliers::winsorise(&mut cases);
        let (mut refinement, guesses) = Refinement::fit(&table, &cases, timeline.is_dated, depth, share.part(0.3))?;
        refinement.add_levels(&large_effects);

        let (weights, durations) = (timeline.weights(), timeline.durations());
        let records = (0..projects.len()).map(|row| Record {
            guess: guesses[row],
            estimate: estimates[row],
            log_effort: cases[row].log_effort,
            outlier: outliers[row],
            is_exact: exact[row],
            weight: weights[row],
            duration: durations[row],
        });
        let records: Vec<_> = records.collect();
        let calibration = Calibration::fit(&records);
        let checks = check(timeline, &records, &calibration, with_trials);
        share.part(0.1).finish()?;
        let donors = Donors::new(&roughing.encoder, &projects);
        Ok((Self { roughing, refinement, calibration, donors }, checks))
    }

    /// The team's estimate, if this forecaster starts from one and the project has it.
    pub fn anchor_of(&self, values: &[Value]) -> Option<f64> {
        self.roughing.encoder.estimate(values)
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        self.roughing.ensemble.size() + self.refinement.size() + self.donors.size()
    }

    pub fn log_estimate(&self, values: &[Value]) -> f64 {
        self.guess(values).0.centre
    }

    /// The forecast, with the part of its error that other projects may share.
    pub fn forecast(&self, project: &Description, caveats: &[Caveat], shared_error: f64) -> (Mixture, Ties) {
        let Description { values, days_open, .. } = project;
        let Roughing { encoder, ensemble, .. } = &self.roughing;
        let gaps: Vec<_> = caveats.iter().filter_map(|caveat| self.needs_donors(caveat)).collect();
        let guessed: Vec<_> = match gaps.as_slice() {
            [] => vec![self.guess(values)],
            gaps => self
                .donors
                .fill(encoder, &ensemble.slopes, values, gaps)
                .iter()
                .map(|filled| self.guess(filled))
                .collect(),
        };
        let estimate = self.anchor_of(values);
        let spread = mean(guessed.iter().map(|(guess, _)| guess.log_spread.exp()));
        let disagreement: Vec<_> = guessed.iter().map(|(guess, _)| guess.centre).collect();
        let (novelty, vagueness) = self.widening(caveats, spread, variance(&disagreement));
        let guesses = guessed.iter().map(|(guess, _)| {
            let guess = self.calibration.correct(*guess, estimate, *days_open);
            Guess { log_spread: ((2.0 * guess.log_spread).exp() + novelty + vagueness).ln() / 2.0, ..guess }
        });
        let effort = self.calibration.mixture(&guesses.collect::<Vec<_>>(), estimate, *days_open);

        let whole = (spread * spread + novelty + vagueness + variance(&disagreement)).sqrt();
        let votes: [f64; BAGS] = std::array::from_fn(|bag| mean(guessed.iter().map(|(_, votes)| votes.0[bag])));
        let centre = mean(votes);
        let leanings = votes.map(|vote| (vote - centre) / whole);
        let ties = Ties { leanings, novelty: novelty.sqrt() / whole, shared_error };
        (effort, ties)
    }

    fn guess(&self, values: &[Value]) -> (Guess, Votes) {
        let point = self.roughing.encoder.point(values);
        let votes = self.roughing.ensemble.vote(&point, Eras::NOW);
        let rough = self.roughing.rough(values, &votes, Drawn::default());
        (self.refinement.guess(rough, &self.roughing.terms(values, &point, rough, false)), votes)
    }

    /// The column, if its value must be borrowed because the history has too few projects like this one.
    fn needs_donors(&self, caveat: &Caveat) -> Option<usize> {
        let encoder = &self.roughing.encoder;
        match *caveat {
            Caveat::Blank { column } => match encoder.flagged(column) {
                Some(flagged) if flagged.knows_gaps => None,
                Some(flagged) if flagged.kind == Kind::Category => Some(column),
                _ => encoder.number(column).map(|_| column),
            },
            Caveat::Unseen { column, .. } => encoder
                .flagged(column)
                .filter(|flagged| flagged.kind == Kind::Category && !flagged.knows_newcomers)
                .map(|_| column),
            Caveat::Unknown { .. }
            | Caveat::OutOfRange { .. }
            | Caveat::Negative
            | Caveat::OutOfScope
            | Caveat::Overrun => None,
        }
    }

    /// The variance to add for what lies outside the history (as the future does), and for its blanks.
    /// `between` is the variance among the ways to fill the gaps.
    fn widening(&self, caveats: &[Caveat], spread: f64, between: f64) -> (f64, f64) {
        let Roughing { encoder, ensemble, .. } = &self.roughing;
        let (mut novelty, mut vagueness) = (ensemble.drift, 0.0f64);
        for caveat in caveats {
            match *caveat {
                Caveat::Blank { .. } => vagueness = 0.04 * spread * spread,
                Caveat::Unseen { .. } if self.needs_donors(caveat).is_some() => {
                    novelty += 0.15 * spread * spread + between / 2.0
                }
                Caveat::Unseen { .. } => novelty += 0.04 * spread * spread,
                Caveat::OutOfRange { column, value, .. } => {
                    // A trend may bend where the history cannot show it: the steeper and further, the more.
                    let bend = encoder.number(column).map_or(0.0, |(axis, number)| {
                        let score = number.scale.score(value);
                        (score - number.scale.within(score)) * (0.15 * ensemble.slopes[axis].abs() + 0.1 * spread)
                    });
                    novelty += bend * bend + 0.02 * spread * spread;
                }
                Caveat::Unknown { .. } | Caveat::Negative | Caveat::OutOfScope | Caveat::Overrun => {}
            }
        }
        (novelty, vagueness)
    }
}
