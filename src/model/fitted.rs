//! A fitted model of effort: all that is needed to answer.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::recipe::Params;
use super::share_complete::given_share;
use super::under_way::given_spent;
use super::{Method, Recipe, guessing};
use crate::history::{Column, Description, Kind, TrainingSet, Value};
use crate::methods::progress::Subtask;
use crate::methods::scope::Scope;
use crate::methods::sprints::SprintModel;
use crate::methods::synb::{ColdStartModel, Fitting, Lender, Loadings, Predictor, SynbModel};
use crate::methods::{Cancelled, Caveat, Distribution, HeldOut, MIN_PROJECTS, stop_if_abandoned};
use crate::research::baseline;
use crate::research::baseline::BaselineModel;
use crate::research::paper::PaperModel;
use crate::stats::splits::folds;
use crate::stats::summary::mean;

/// Work is said to overrun when the chance of its taking what it has used was less than this.
const OVERRUN: f64 = 0.01;
/// A share complete is questioned if it moves the estimate this far into a tail of what was expected.
const UNLIKELY: f64 = 0.02;
const TUNING_FOLDS: usize = 10;
/// A shorter history that leans on a prior is checked by fitting it again, fold by fold.
const MAX_REFITTED_ROWS: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    pub(super) columns: Vec<Column>,
    pub(super) scope: Scope,
    pub(super) fitted: Fitted,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Fitted {
    SynbRvm(Arc<SynbModel>),
    ColdStart(Box<ColdStartModel>),
    Sprints(SprintModel),
    SynbRvmPaper(PaperModel),
    Baseline(Box<BaselineModel>),
}

/// The part of a model that answers for a project.
enum Answering<'a> {
    SynbRvm(Arc<Predictor>),
    /// With the team's own predictor, if it has one.
    ColdStart(&'a ColdStartModel, Option<Arc<Predictor>>),
    Sprints(&'a SprintModel),
    SynbRvmPaper(&'a PaperModel),
    Baseline(&'a BaselineModel),
}

#[derive(Clone)]
pub struct Forecast {
    /// The learner's own estimate. For a baseline it may differ from the median, or be negative.
    pub point: f64,
    /// At completion.
    pub effort: Arc<dyn Distribution>,
    pub caveats: Vec<Caveat>,
    pub spent: f64,
    pub(super) loadings: Option<Loadings>,
}

impl Model {
    /// With no report.
    pub fn fit_bare(history: &TrainingSet, recipe: &Recipe, share: Subtask) -> Result<Self, Cancelled> {
        Ok(Self::learn(&recipe.method.narrowed(history), recipe, false, share)?.0)
    }

    /// Also gives the method as it was tuned, and cross-validated results if the fit yields them by the way.
    pub(super) fn learn(
        history: &TrainingSet,
        &Recipe { ref method, seed }: &Recipe,
        with_trials: bool,
        share: Subtask,
    ) -> Result<(Self, Method, Option<HeldOut>), Cancelled> {
        let splits = || folds(history.projects.len(), TUNING_FOLDS, 1, seed);
        let (fitted, params, held_out) = match &method.params {
            Params::SynbRvm(priors) => match SprintModel::fit(history) {
                Some(model) => share.finish().map(|()| (Fitted::Sprints(model), method.params.clone(), None))?,
                None => {
                    let fitting = Fitting { priors, seed, with_trials };
                    let (fitted, held_out) = Fitted::fit_synb(history, method.lender.clone(), fitting, share)?;
                    (fitted, method.params.clone(), held_out)
                }
            },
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
            Params::SynbRvm(_) => true,
            Params::Baseline(params) if !params.uses_categories() => kind.is_numeric(),
            _ => kind != Kind::Text,
        });
        Ok((Self { columns: history.columns.clone(), scope, fitted }, method.with(params), held_out))
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The columns that the model must do without, to answer for this project. It fits a reduced model for each such set.
    pub fn lacking(&self, project: &Description) -> Vec<usize> {
        self.synb().map(|model| model.lacking(project)).unwrap_or_default()
    }

    /// Whether a blank in this column needs no reduced model.
    pub(super) fn reads_blanks_of(&self, column: usize) -> bool {
        self.synb().is_none_or(|model| model.reads_blanks_of(column))
    }

    /// The part of it that fits reduced models.
    fn synb(&self) -> Option<&Arc<SynbModel>> {
        match &self.fitted {
            Fitted::SynbRvm(model) => Some(model),
            Fitted::ColdStart(model) => model.reducible(),
            _ => None,
        }
    }

    /// Whether a forecast of this project would first have to fit a reduced model.
    pub fn must_fit_for(&self, project: &Description) -> bool {
        self.synb().is_some_and(|model| !model.is_fitted(&model.lacking(project)))
    }

    /// Fits the reduced model that the project needs, once for all callers. Do not call it from parallel work.
    pub fn prepare_for(&self, project: &Description) {
        self.synb().inspect(|model| model.prepare(&model.lacking(project)));
    }

    fn answering(&self, lacking: &[usize]) -> Answering<'_> {
        match &self.fitted {
            Fitted::SynbRvm(model) => Answering::SynbRvm(model.predictor(lacking)),
            Fitted::ColdStart(model) => {
                // A lender's predictor is fitted here too, so that projects share the fit.
                let predictor = model.reducible().map(|reducible| reducible.predictor(lacking));
                Answering::ColdStart(model, predictor.filter(|_| model.own.is_some()))
            }
            Fitted::Sprints(model) => Answering::Sprints(model),
            Fitted::SynbRvmPaper(model) => Answering::SynbRvmPaper(model),
            Fitted::Baseline(model) => Answering::Baseline(model),
        }
    }

    pub fn forecast(&self, project: &Description) -> Forecast {
        self.forecast_by(&self.answering(&self.lacking(project)), project)
    }

    /// In their order. Projects that lack the same columns share one reduced model.
    pub fn forecast_all(&self, projects: &[Description]) -> Vec<Forecast> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        projects
            .iter()
            .enumerate()
            .for_each(|(place, project)| groups.entry(self.lacking(project)).or_default().push(place));
        let forecasts = Vec::from_iter(groups).into_par_iter().flat_map(|(lacking, places)| {
            stop_if_abandoned();
            let answering = self.answering(&lacking);
            places.into_par_iter().map(move |place| (place, self.forecast_by(&answering, &projects[place])))
        });
        let mut forecasts: Vec<_> = forecasts.collect();
        forecasts.sort_by_cached_key(|(place, _)| *place);
        forecasts.into_iter().map(|(_, forecast)| forecast).collect()
    }

    fn forecast_by(&self, answering: &Answering, project: &Description) -> Forecast {
        stop_if_abandoned();
        let mut forecast = Forecast { spent: project.spent, ..self.before_work(answering, project) };
        let chance;
        if project.guesses.is_empty() {
            (forecast.effort, chance) = given_spent(forecast.effort, project.spent);
        } else {
            // What is spent already makes the larger variants likelier.
            let variants = guessing::variants(project)
                .map(|variant| given_spent(answering.forecast(&variant, Vec::new()).effort, project.spent));
            let variants: Vec<_> = variants.collect();
            (forecast.effort, chance) =
                (Arc::new(guessing::mixture(&variants)), mean(variants.iter().map(|(_, chance)| *chance)));
            let ends =
                [guessing::settled(project, |_, guess| guess.low), guessing::settled(project, |_, guess| guess.high)];
            for caveat in ends.iter().flat_map(|end| self.before_work(answering, end).caveats) {
                if forecast.caveats.iter().all(|known| known.column() != caveat.column()) {
                    forecast.caveats.push(caveat);
                }
            }
        }
        if let Some(share) = project.share_complete.filter(|_| project.spent > 0.0) {
            let reported = given_share(forecast.effort.clone(), project.spent, share);
            let is_likely = (UNLIKELY..1.0 - UNLIKELY).contains(&forecast.effort.probability(reported.median()));
            forecast.caveats.extend((!is_likely).then_some(Caveat::UnlikelyShare));
            forecast.effort = reported;
        }
        forecast.caveats.extend((chance < OVERRUN).then_some(Caveat::Overrun));
        forecast
    }

    /// Takes each guess at its middle.
    fn before_work(&self, answering: &Answering, project: &Description) -> Forecast {
        answering.forecast(project, self.scope.check(project))
    }

    /// The log of the learner's own estimate, for values that lack no column.
    pub(super) fn log_estimator(&self) -> impl Fn(&[Value]) -> f64 + use<'_> {
        let answering = self.answering(&[]);
        move |values| answering.log_estimate(values)
    }

    /// The median of new work, for projects that lack these columns.
    pub(super) fn median_of(&self, lacking: &[usize]) -> impl Fn(&Description) -> f64 + use<'_> {
        let answering = self.answering(lacking);
        move |project| answering.forecast(project, Vec::new()).effort.median()
    }
}

impl Fitted {
    /// Also gives cross-validated results, if they were asked for and need no further fits.
    fn fit_synb(
        history: &TrainingSet,
        lender: Option<Arc<Lender>>,
        fitting: Fitting,
        share: Subtask,
    ) -> Result<(Self, Option<HeldOut>), Cancelled> {
        let (rows, priors) = (history.projects.len(), &fitting.priors.cold_start);
        let is_cold = ColdStartModel::is_needed(history, lender.is_some(), priors);
        // The own model's results stand for the whole only where the prior counts for little.
        let with_trials = fitting.with_trials && !(is_cold && rows < MAX_REFITTED_ROWS);
        let own = (rows >= MIN_PROJECTS).then(|| SynbModel::fit(history, Fitting { with_trials, ..fitting }, share));
        let (own, trials) = own.transpose()?.map(|(model, trials)| (Arc::new(model), trials)).unzip();
        let fitted = match own {
            Some(own) if !is_cold => Self::SynbRvm(own),
            own => Self::ColdStart(Box::new(ColdStartModel::fit(history, lender, own, priors))),
        };
        Ok((fitted, trials.filter(|_| with_trials).map(|trials| HeldOut::of(&trials))))
    }
}

impl Answering<'_> {
    /// Of work that has not begun. The `caveats` are those that are known so far.
    fn forecast(&self, project: &Description, mut caveats: Vec<Caveat>) -> Forecast {
        let (point, effort, loadings): (_, Arc<dyn Distribution>, _) = match self {
            Self::SynbRvm(model) => {
                let (effort, loadings) = model.forecast(project);
                (effort.median(), Arc::new(effort), Some(loadings))
            }
            Self::ColdStart(model, own) => {
                let (effort, loadings) = model.forecast(own.as_deref(), project, &mut caveats);
                (effort.median(), Arc::new(effort), Some(loadings))
            }
            Self::Sprints(model) => {
                let (effort, loadings) = model.forecast(&project.values);
                (effort.median(), Arc::new(effort), Some(loadings))
            }
            Self::SynbRvmPaper(model) => {
                let effort = model.forecast(&project.values);
                caveats.extend((effort.mean < 0.0).then_some(Caveat::Negative));
                (effort.mean, Arc::new(effort), None)
            }
            Self::Baseline(model) => {
                let (point, effort) = model.forecast(&project.values, &mut caveats);
                (point, Arc::new(effort), None)
            }
        };
        Forecast { point, effort, caveats, spent: 0.0, loadings }
    }

    /// The log of the learner's own estimate, which is quicker to have than a forecast.
    fn log_estimate(&self, values: &[Value]) -> f64 {
        match self {
            Self::SynbRvm(model) => model.log_estimate(values),
            Self::ColdStart(model, own) => {
                model.forecast(own.as_deref(), &Description::of(values), &mut Vec::new()).0.log_efforts().median()
            }
            Self::Sprints(model) => model.log_estimate(values),
            Self::SynbRvmPaper(model) => model.log_estimate(values),
            Self::Baseline(model) => model.log_estimate(values),
        }
    }
}
