//! The forecast from the prior, and the team's own model as it takes over.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::super::forecaster::Experience;
use super::super::priors::ColdStartPriors;
use super::super::{Loadings, Predictive, Predictor, SynbModel};
use super::Lender;
use super::baseline::{Baseline, Source};
use super::errors::ErrorModel;
use crate::history::{Column, Description, Project, Role, TrainingSet, Value};
use crate::methods::{Caveat, MIN_PROJECTS};

/// The prior is dropped once its weight is below this.
const LEAST_WEIGHT: f64 = 0.01;
/// An answer says that it rests on the prior while that has this weight.
const NOTABLE_WEIGHT: f64 = 0.3;

#[derive(Debug, Serialize, Deserialize)]
pub struct ColdStartModel {
    priors: ColdStartPriors,
    columns: Vec<Column>,
    pub projects: usize,
    pub lender: Option<Arc<Lender>>,
    /// For work that has an estimate, and for other work.
    errors: [ErrorModel; 2],
    /// There is none until there are enough projects.
    pub own: Option<Arc<SynbModel>>,
}

impl ColdStartModel {
    /// Whether the history is so short that a prior still counts.
    pub fn is_needed(history: &TrainingSet, has_lender: bool, priors: &ColdStartPriors) -> bool {
        let estimated = history.projects.iter().filter(|project| is_estimated(&history.columns, &project.values));
        let learned_from = match estimated.count() {
            count @ MIN_PROJECTS.. => count,
            0 if !has_lender => return history.projects.len() < MIN_PROJECTS,
            _ => history.projects.len(),
        };
        fading(learned_from, has_lender, priors) >= LEAST_WEIGHT
    }

    pub fn fit(
        TrainingSet { columns, projects }: &TrainingSet,
        lender: Option<Arc<Lender>>,
        own: Option<Arc<SynbModel>>,
        priors: &ColdStartPriors,
    ) -> Self {
        let of_work = |with_estimates: bool| {
            let observed = |project: &Project| {
                let mut described = Description::from(project);
                if let Some(estimate) = Role::Estimate.among(columns).filter(|_| !with_estimates) {
                    described.values[estimate] = Value::Missing;
                }
                (baseline(columns, lender.as_deref(), &described, priors), project.effort.get())
            };
            let examples = projects.iter().filter(|project| !with_estimates || is_estimated(columns, &project.values));
            let source = match &lender {
                Some(lender) => lender.source(with_estimates),
                None if with_estimates => Source::Estimate,
                None => Source::Nothing,
            };
            ErrorModel::fit(&examples.map(observed).collect::<Vec<_>>(), source.prior(priors), priors)
        };
        let errors = [true, false].map(of_work);
        Self { priors: *priors, columns: columns.clone(), projects: projects.len(), lender, errors, own }
    }

    fn lender(&self) -> Option<&Lender> {
        self.lender.as_deref()
    }

    /// The model whose predictor depends on what a question leaves out: the team's own, or one that is borrowed whole.
    pub fn reducible(&self) -> Option<&Arc<SynbModel>> {
        self.own.as_ref().or_else(|| self.lender()?.whole_model())
    }

    /// `own` is the team's own predictor for such a project. The forecast's `caveats` are brought up to date.
    pub fn forecast(
        &self,
        own: Option<&Predictor>,
        project: &Description,
        caveats: &mut Vec<Caveat>,
    ) -> (Predictive, Loadings) {
        let is_estimated = is_estimated(&self.columns, &project.values);
        let errors = &self.errors[usize::from(!is_estimated)];
        let weight = own.map_or(1.0, |own| self.weight(errors, own, &project.values));
        if own.is_none() && self.projects > 0 {
            // So few projects show nothing of what is usual, and most features are not read at all.
            caveats.retain(|caveat| matches!(*caveat, Caveat::Unknown { column } if self.reads(column)));
        }
        if weight >= NOTABLE_WEIGHT {
            let lender = self.lender().map(|lender| lender.name.as_str().into());
            caveats.insert(0, Caveat::ShortHistory { projects: self.projects, lender, is_estimated });
        }
        let from_prior = || errors.forecast(&baseline(&self.columns, self.lender(), project, &self.priors));
        match own.map(|own| own.forecast(project)) {
            None => from_prior(),
            Some(own) if weight < LEAST_WEIGHT => own,
            Some((own, own_loadings)) => {
                let (effort, loadings) = from_prior();
                (effort.toward(&own, 1.0 - weight), loadings.toward(&own_loadings, 1.0 - weight))
            }
        }
    }

    fn reads(&self, column: usize) -> bool {
        self.columns[column].role == Role::Estimate || self.lender().is_some_and(|lender| lender.reads(column))
    }

    /// Of the forecast from the prior. It fades faster where the team's own model has done better.
    fn weight(&self, errors: &ErrorModel, own: &Predictor, values: &[Value]) -> f64 {
        if self.lender.is_none() && !is_estimated(&self.columns, values) {
            return 0.0;
        }
        let Experience { projects: count, score } = own.experience(values);
        let lead = (score / errors.score).min(1.0);
        fading(count, self.lender.is_some(), &self.priors) * lead.powf(excess(count) / 2.0)
    }
}

fn is_estimated(columns: &[Column], values: &[Value]) -> bool {
    Column::team_estimate(columns, values).is_some()
}

fn baseline(columns: &[Column], lender: Option<&Lender>, project: &Description, priors: &ColdStartPriors) -> Baseline {
    lender.map_or_else(
        || Baseline::of_estimate(columns, &project.values, priors),
        |lender| lender.baseline(columns, project),
    )
}

/// It is 1 for the shortest history that has a model of its own, and 0 for any shorter one.
fn excess(projects: usize) -> f64 {
    (projects + 1).saturating_sub(MIN_PROJECTS) as f64
}

fn fading(projects: usize, has_lender: bool, priors: &ColdStartPriors) -> f64 {
    (-excess(projects) / if has_lender { priors.lender_fade } else { priors.fade }).exp()
}
