//! The stages in order. Each learns from the errors that the one before made on projects that it had not seen.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::age_bands::AgeBands;
use super::encoder::Encoder;
use super::ensemble::{Ensemble, Example, InBag};
use super::loadings::{Cause, Loadings};
use super::location_scale::{LocationScale, Prediction, Residual};
use super::predictive::Predictive;
use super::reference_classes::{Case, ReferenceClasses};
use super::shape::{self, Tails};
use super::step::Step;
use super::terms::{self, TermTable};
use super::timeline::{NOW, Timeline};
use super::validation::{Validated, validate};
use super::{Priors, large_effects, outliers};
use crate::history::{Description, Value};
use crate::methods::distribution::ROUNDING;
use crate::methods::{Cancelled, MIN_PROJECTS, Subtask};
use crate::stats::summary::{mean, variance};

/// A project keeps some error of its own, however fast the team drifts.
const MAX_DRIFT_LOADING: f64 = 0.9;

#[derive(Clone, Copy, Debug)]
pub struct Fitting<'a> {
    pub priors: &'a Priors,
    pub seed: u64,
    /// Whether to cross-validate, for a report.
    pub with_trials: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Forecaster {
    priors: Priors,
    encoder: Encoder,
    ensemble: Ensemble,
    /// The mean and standard deviation of log effort.
    log_effort: (f64, f64),
    location_scale: LocationScale,
    age_bands: AgeBands,
    tails: Tails,
    classes: ReferenceClasses,
    /// What the team logs effort in, if its forecasts are mostly those of the classes, and so gather at round figures.
    step: Option<Step>,
    /// How far the team's level of log effort typically moved from one period to the next.
    drift: f64,
    pub experience: Experience,
}

/// How many projects a forecaster learned from, and the mean of its held-out interval scores on them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Experience {
    pub projects: usize,
    pub score: f64,
}

impl Forecaster {
    /// With an `anchor`, the column of the team's estimates, it learns effort as a multiple of the estimate.
    pub fn fit(
        timeline: &Timeline,
        anchor: Option<usize>,
        Fitting { priors, seed, with_trials }: Fitting,
        share: Subtask,
    ) -> Result<(Self, Vec<Validated>), Cancelled> {
        let projects = timeline.projects();
        let encoder = Encoder::fit(timeline.columns(), &projects, anchor);
        let estimates: Vec<_> = projects.iter().map(|project| encoder.estimate(&project.values)).collect();
        let log_efforts: Vec<_> = projects.iter().map(|project| project.effort.get().ln()).collect();
        let log_effort = (mean(log_efforts.iter().copied()), variance(&log_efforts).sqrt());

        // An effort that equals its estimate belongs to the point mass, and the ensemble learns from the others.
        let rows = || 0..projects.len();
        let is_met = |row: usize| estimates[row].is_some_and(|met| (log_efforts[row] - met.ln()).abs() <= ROUNDING);
        let exact_count = rows().filter(|&row| is_met(row)).count();
        let is_exact = |row: usize| exact_count >= priors.min_exact && is_met(row);
        let examples = rows().map(|row| Example {
            time: timeline.time(row),
            values: &projects[row].values,
            target: log_efforts[row] - estimates[row].map_or(0.0, f64::ln),
            is_used: !is_exact(row) || projects.len() - exact_count < MIN_PROJECTS,
        });
        let (ensemble, in_bags) =
            Ensemble::fit(&encoder, &examples.collect::<Vec<_>>(), priors, seed, share.part(0.6))?;

        let residuals = rows().into_par_iter().map(|row| {
            let values = &projects[row].values;
            let votes = ensemble.votes(&encoder.point(values), timeline.time(row));
            let (location, variance) = ensemble.combine(&encoder, values, &votes, in_bags[row]);
            let log_effort = log_efforts[row];
            share.check().map(|()| Residual { location, variance, log_effort, is_exact: is_exact(row) })
        });
        let mut residuals = residuals.collect::<Result<Vec<_>, _>>()?;
        let table = TermTable::new(projects.len(), |row| {
            let values = &projects[row].values;
            terms::list(&encoder, values, &encoder.point(values), standard(residuals[row].location, log_effort), true)
        });

        let large_effects = large_effects::fit(&table, &mut residuals, priors);
        let outliers = outliers::winsorise(&mut residuals, priors);
        let (mut location_scale, predictions) =
            LocationScale::fit(&table, &residuals, timeline.is_dated, priors, share.part(0.3))?;
        location_scale.add_effects(&large_effects);

        let (weights, results) = (timeline.weights(), || predictions.iter().zip(&residuals));
        let fit_tails = |rows: &mut dyn Iterator<Item = usize>| {
            let (mut errors, mut beyond) = (Vec::new(), Vec::new());
            for row in rows.filter(|&row| !is_exact(row)) {
                errors.push((predictions[row].error(residuals[row].log_effort), weights[row]));
                let error = predictions[row].error(outliers[row].unwrap_or(residuals[row].log_effort));
                if outliers[row].is_some() || error.abs() > priors.far_error {
                    beyond.push((error, weights[row]));
                }
            }
            let efforts =
                residuals.iter().zip(&outliers).map(|(residual, actual)| actual.unwrap_or(residual.log_effort));
            let errors = shape::fit(&errors, &beyond, priors.shape_prior_count);
            Tails { errors, largest: efforts.fold(f64::MIN, f64::max), pareto_index: priors.pareto_index }
        };
        let (tails, age_bands) = (fit_tails(&mut rows()), AgeBands::fit(timeline, results(), priors));
        let cases = rows().into_par_iter().map(|row| Case {
            size: estimates[row].map_or(predictions[row].location, f64::ln),
            log_effort: residuals[row].log_effort,
            estimate: estimates[row],
            is_exact: is_exact(row),
            forecast: Predictive::of(&tails, predictions[row], estimates[row]),
        });
        let cases: Vec<_> = cases.collect();
        let (classes, stacked) = ReferenceClasses::fit(timeline, &cases, priors);
        let validated = validate(timeline, &predictions, (&cases, &stacked), with_trials.then_some(&fit_tails));
        share.part(0.1).finish()?;
        let experience =
            Experience { projects: projects.len(), score: mean(validated.iter().map(|result| result.score)) };
        let step =
            Step::common_to(projects.iter().map(|project| project.effort.get())).filter(|_| classes.weight > 0.5);
        let (priors, drift) = (*priors, ensemble.drift());
        let forecaster = Self {
            priors,
            encoder,
            ensemble,
            log_effort,
            location_scale,
            age_bands,
            tails,
            classes,
            step,
            drift,
            experience,
        };
        Ok((forecaster, validated))
    }

    /// The team's estimate, if this forecaster starts from one and the project has it.
    pub fn anchor_of(&self, values: &[Value]) -> Option<f64> {
        self.encoder.estimate(values)
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.ensemble.bytes() + self.location_scale.bytes()
    }

    pub fn log_estimate(&self, values: &[Value]) -> f64 {
        let location = self.predict(values).0.location;
        self.classes.apply_to_median(self.anchor_of(values).map_or(location, f64::ln), location)
    }

    /// Also gives the parts of its error that other projects share.
    pub fn forecast(&self, Description { values, days_open, .. }: &Description) -> (Predictive, Loadings) {
        let ((prediction, mut votes), estimate) = (self.predict(values), self.anchor_of(values));
        let plain = Predictive::of(&self.tails, prediction, estimate);
        let mut effort = self.classes.apply(estimate.map_or(prediction.location, f64::ln), estimate, &plain);

        let scale = prediction.log_scale.exp();
        let novelties = self.encoder.novelty(values, &self.ensemble.slopes, scale, &self.priors);
        let novelty: f64 = novelties.iter().map(|(_, variance)| variance).sum();
        // The classes know nothing of either, so these come after them.
        let aged = self.age_bands.apply(prediction, *days_open);
        if novelty > 0.0 || aged != prediction {
            let widened = Prediction { log_scale: ((2.0 * aged.log_scale).exp() + novelty).ln() / 2.0, ..aged };
            effort = effort.moved_as(&plain, &Predictive::of(&self.tails, widened, estimate));
        }
        if let Some(step) = self.step.filter(|step| estimate.is_none_or(|estimate| step.divides(estimate))) {
            effort = effort.in_steps(step);
        }

        let (whole, middle) = ((scale * scale + novelty).sqrt(), mean(votes.iter().copied()));
        let factor = (1.0 - self.classes.weight) * (self.priors.bag_variance_factor / votes.len() as f64).sqrt();
        votes.iter_mut().for_each(|vote| *vote = factor * (*vote - middle) / whole);
        let novelties = novelties.into_iter().map(|(cause, variance)| (cause, variance.sqrt() / whole));
        let drift = (Cause::Level, (self.priors.drift_factor * self.drift / whole).min(MAX_DRIFT_LOADING));
        (effort, Loadings { on_bags: votes, on_causes: novelties.chain([drift]).collect(), ..Loadings::default() })
    }

    /// Also gives each bag's vote.
    fn predict(&self, values: &[Value]) -> (Prediction, Vec<f64>) {
        let point = self.encoder.point(values);
        let votes = self.ensemble.votes(&point, NOW);
        let (location, variance) = self.ensemble.combine(&self.encoder, values, &votes, InBag::default());
        let terms = terms::list(&self.encoder, values, &point, standard(location, self.log_effort), false);
        (self.location_scale.predict(location, variance, &terms), votes)
    }
}

fn standard(value: f64, (mean, deviation): (f64, f64)) -> f64 {
    (value - mean) / deviation.max(f64::EPSILON)
}
