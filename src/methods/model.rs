//! A fitted model: all that is needed to answer, in a versioned stored form.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::baseline::{self, BaselineModel};
use super::paper::PaperModel;
use super::progress::Share;
use super::recipe::Params;
use super::report::Trial;
use super::scope::Scope;
use super::synb::{SynbModel, Ties};
use super::under_way::given_spent;
use super::{Cancelled, Caveat, Distribution, HeldOut, Method, Progress, Recipe, Report, Sum, drivers, guessing};
use crate::history::{Column, Description, History, Kind, Value};
use crate::stats::splits::folds;
use crate::stats::summary::mean;

/// Raise this with any change to what a released model holds, and keep reading the earlier forms.
const FORMAT: u32 = 1;
/// Work is said to overrun when the chance of its taking what it has used was less than this.
const OVERRUN: f64 = 0.01;
const TUNING_FOLDS: usize = 10;
const CHECKING_FOLDS: usize = 5;

#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    format: u32,
    columns: Vec<Column>,
    scope: Scope,
    fitted: Fitted,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Fitted {
    SynbRvm(Box<SynbModel>),
    SynbRvmPaper(PaperModel),
    Baseline(Box<BaselineModel>),
}

#[derive(Debug)]
pub struct Trained {
    pub model: Model,
    pub report: Report,
}

pub struct Forecast {
    /// The learner's own estimate. For a baseline it may differ from the median, or be negative.
    pub point: f64,
    /// At completion.
    pub effort: Arc<dyn Distribution>,
    pub caveats: Vec<Caveat>,
    pub spent: f64,
    pub(super) ties: Option<Ties>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unopenable {
    #[error("the model was stored by a newer effortcast (format {0}); upgrade, or train it again")]
    Newer(u32),
    #[error("the stored model cannot be read: {0}")]
    Damaged(#[from] serde_json::Error),
}

impl Model {
    /// Fits on rayon's current pool. The history must be one that the method [accepts](Method::accepts).
    pub fn fit(history: &History, recipe: &Recipe, progress: &Progress) -> Result<Trained, Cancelled> {
        let (history, whole) = (&recipe.method.narrowed(history), progress.whole());
        let checking = if matches!(recipe.method.params, Params::Baseline(_)) { 0.3 } else { 0.0 };
        let (model, method, held_out) = Self::learn(history, recipe, whole.part(0.95 - checking))?;
        let settled = Recipe { method, seed: recipe.seed };
        let held_out = held_out.map_or_else(|| cross_validate(history, &settled, whole.part(checking)), Ok)?;
        let drivers = drivers::find(history, |values| model.log_estimate(values), whole.part(0.05))?;
        Ok(Trained { model, report: Report::new(history, held_out, drivers, settled.method) })
    }

    /// With no report.
    pub fn fit_bare(history: &History, recipe: &Recipe, share: Share) -> Result<Self, Cancelled> {
        Ok(Self::learn(&recipe.method.narrowed(history), recipe, share)?.0)
    }

    /// Also gives the method as it was tuned, and held-out results if the fit yields them by the way.
    fn learn(
        history: &History,
        &Recipe { ref method, seed }: &Recipe,
        share: Share,
    ) -> Result<(Self, Method, Option<HeldOut>), Cancelled> {
        let splits = || folds(history.projects.len(), TUNING_FOLDS, 1, seed);
        let (fitted, params, held_out) = match &method.params {
            Params::SynbRvm => {
                let (model, held_out) = SynbModel::fit(history, seed, share)?;
                (Fitted::SynbRvm(Box::new(model)), Params::SynbRvm, Some(held_out))
            }
            Params::Paper(params) => {
                let (model, held_out, params) = PaperModel::fit(history, params, &splits(), seed, share)?;
                (Fitted::SynbRvmPaper(model), Params::Paper(params), Some(held_out))
            }
            Params::Baseline(params) => {
                let tuning = if params.candidates().len() > 1 { 0.8 } else { 0.0 };
                let params = baseline::settle(history, params, &splits(), seed, share.part(tuning))?;
                (
                    Fitted::Baseline(Box::new(BaselineModel::fit(history, &params, seed, share.part(1.0 - tuning))?)),
                    Params::Baseline(params),
                    None,
                )
            }
        };
        let scope = Scope::of(history, |kind| match &params {
            Params::SynbRvm => true,
            Params::Baseline(params) if !params.uses_categories() => kind.is_numeric(),
            _ => kind != Kind::Text,
        });
        Ok((Self { format: FORMAT, columns: history.columns.clone(), scope, fitted }, method.with(params), held_out))
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn forecast(&self, project: &Description) -> Forecast {
        let mut forecast = Forecast { spent: project.spent, ..self.before_work(project) };
        let chance;
        if project.guesses.is_empty() {
            (forecast.effort, chance) = given_spent(forecast.effort, project.spent);
        } else {
            // What is spent already makes the larger variants likelier.
            let variants = guessing::variants(project)
                .map(|variant| given_spent(self.before_work(&variant).effort, project.spent));
            let variants: Vec<_> = variants.collect();
            (forecast.effort, chance) =
                (Arc::new(guessing::mixture(&variants)), mean(variants.iter().map(|(_, chance)| *chance)));
            let ends =
                [guessing::settled(project, |_, guess| guess.low), guessing::settled(project, |_, guess| guess.high)];
            for caveat in ends.iter().flat_map(|end| self.scope.check(&end.values)) {
                if forecast.caveats.iter().all(|known| known.column() != caveat.column()) {
                    forecast.caveats.push(caveat);
                }
            }
        }
        forecast.caveats.extend((chance < OVERRUN).then_some(Caveat::Overrun));
        forecast
    }

    /// Takes each guess at its middle.
    fn before_work(&self, project: &Description) -> Forecast {
        let mut caveats = self.scope.check(&project.values);
        let (point, effort, ties): (_, Arc<dyn Distribution>, _) = match &self.fitted {
            Fitted::SynbRvm(model) => {
                let (effort, ties) = model.forecast(project, &caveats);
                (effort.median(), Arc::new(effort), Some(ties))
            }
            Fitted::SynbRvmPaper(model) => {
                let effort = model.forecast(&project.values);
                caveats.extend((effort.mean < 0.0).then_some(Caveat::Negative));
                (effort.mean, Arc::new(effort), None)
            }
            Fitted::Baseline(model) => {
                let (point, effort) = model.forecast(&project.values, &mut caveats);
                (point, Arc::new(effort), None)
            }
        };
        Forecast { point, effort, caveats, spent: 0.0, ties }
    }

    /// Of this model's forecasts. There is none if the method does not know how their errors move together.
    pub fn sum<'a>(&self, forecasts: &'a [Forecast]) -> Option<Sum<'a>> {
        Sum::of(forecasts, if let Fitted::SynbRvm(model) = &self.fitted { model.shared_error } else { 0.0 })
    }

    /// The distribution of the projects' summed effort.
    pub fn total(&self, projects: &[Description]) -> Option<Arc<dyn Distribution>> {
        let forecasts: Vec<_> = projects.par_iter().map(|project| self.forecast(project)).collect();
        self.sum(&forecasts).map(|sum| sum.total())
    }

    /// The log of the learner's own estimate, which is quicker to have than a forecast.
    pub(super) fn log_estimate(&self, values: &[Value]) -> f64 {
        match &self.fitted {
            Fitted::SynbRvm(model) => model.log_estimate(values),
            Fitted::SynbRvmPaper(model) => model.log_estimate(values),
            Fitted::Baseline(model) => model.log_estimate(values),
        }
    }

    pub fn to_stored(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    pub fn from_stored(stored: &str) -> Result<Self, Unopenable> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        match serde_json::from_str::<Header>(stored)?.format {
            ..=FORMAT => Ok(serde_json::from_str(stored)?),
            newer => Err(Unopenable::Newer(newer)),
        }
    }
}

fn cross_validate(history: &History, recipe: &Recipe, share: Share) -> Result<HeldOut, Cancelled> {
    let trials = folds(history.projects.len(), CHECKING_FOLDS, 1, recipe.seed).into_par_iter().map(|split| {
        let model = Model::fit_bare(&history.subset(&split.train), recipe, share.one_of(CHECKING_FOLDS))?;
        let tested = split.test.iter().map(|&row| &history.projects[row]);
        Ok(tested
            .map(|project| Trial::new(&*model.forecast(&project.into()).effort, project.effort.get()))
            .collect::<Vec<_>>())
    });
    Ok(HeldOut::of(&trials.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect::<Vec<_>>()))
}
