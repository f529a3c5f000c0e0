//! Putting a question to a model.

use std::collections::HashSet;
use std::slice::{from_mut, from_ref};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Question, Served, Workspace};
use crate::error::{Code, Error, Result};
use crate::history::{Description, Value, excerpt};
use crate::import::Work;
use crate::methods::{Caveat, Distribution, Interval, stop_if_abandoned};
use crate::model::{Forecast, Grown, Precedents, Sum, Why};
use crate::present::answer::{Allowance, Budget, Quantile, Reach, Remaining};
use crate::present::{self, Answer, Answers, Union, Warning, advice, count, items};

pub const MAX_BATCH: usize = 10_000;
/// A full batch fits while its model has 500 columns or fewer.
const MAX_BATCH_CELLS: usize = 5_000_000;
/// Of projects that take hundreds of estimates each: those with a range, and any that `why`, `similar` or `also` is asked of.
const MAX_COSTLY: usize = 1_000;
/// Each set of features that is left out takes a fit of its own.
const MAX_REDUCED_MODELS: usize = 1_000;
const CURVE_STEPS: u32 = 200;

/// What a batch's projects are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Together {
    Unrelated,
    /// Parts of a total.
    Summed,
    /// Rival descriptions of one project.
    Rivals,
}

/// A question, with the model that it is put to.
pub struct Inquiry {
    pub served: Arc<Served>,
    /// They must be there if the question looks back.
    pub precedents: Option<Arc<Precedents>>,
    pub question: Question,
}

impl Workspace {
    pub async fn inquire(&self, model: Option<&str>, question: Question) -> Result<Inquiry> {
        let served = self.served(model).await?;
        let precedents = if question.looks_back() { Some(Box::pin(self.precedents(&served)).await?) } else { None };
        Ok(Inquiry { served, precedents, question })
    }
}

impl Inquiry {
    /// Whether the answer would hold up an async thread.
    pub fn is_slow(&self, project: &Description) -> bool {
        self.is_costly(project) || self.served.model.must_fit_for(project)
    }

    fn is_costly(&self, project: &Description) -> bool {
        self.question.looks_back() || !project.guesses.is_empty()
    }

    /// `spent` is the project's, if that was given. Do not call it from parallel work.
    pub fn answer(&self, project: &Description, spent: Option<f64>) -> Result<Answer> {
        self.served.model.prepare_for(project);
        let forecast = self.served.model.forecast(project);
        let mut answer = self.of_project(project, &forecast, (None, spent), self.question.scope_growth);
        self.add_quantities((from_ref(project), from_ref(&forecast)), from_mut(&mut answer), None)?;
        Ok(Answer { curve: self.question.curve(&forecast.effort, spent), ..answer })
    }

    /// Refuses a batch that is too large, before its projects are read.
    pub fn check_batch(&self, projects: usize) -> Result<()> {
        let limit = MAX_BATCH.min(MAX_BATCH_CELLS / self.served.model.columns().len());
        match projects {
            0 => Err(Code::InvalidValue.because("`projects` is empty; list at least one")),
            _ if projects > limit => {
                Err(Code::TooLarge.because(format!("`projects` lists more than {}, which is the limit", count(limit))))
            }
            _ => Ok(()),
        }
    }

    /// Uses every core, so it is not for the async threads.
    pub fn answer_all(&self, work: &[&Work], together: Together) -> Result<Answers> {
        let projects = self.describe(work)?;
        self.answer_forecasts(work, &projects, &self.served.model.forecast_all(&projects), together)
    }

    /// The three lists are of the same work.
    pub(super) fn answer_forecasts(
        &self,
        work: &[&Work],
        projects: &[Description],
        forecasts: &[Forecast],
        together: Together,
    ) -> Result<Answers> {
        let Question { levels, scope_growth, .. } = &self.question;
        let is_summed = together == Together::Summed;
        // What is added to a total is new items, and not more of each.
        let own_growth = scope_growth.filter(|_| !is_summed);
        let answer = |((project, forecast), work): ((_, _), &&Work)| {
            self.of_project(project, forecast, (work.id.as_deref(), work.spent), own_growth)
        };
        let mut estimates: Vec<_> = projects.par_iter().zip(forecasts).zip(work).map(answer).collect();
        let sum = is_summed.then(|| Sum::of(forecasts).ok_or_else(no_total)).transpose()?;
        for (answer, share) in estimates.iter_mut().zip(sum.iter().flat_map(Sum::risk_shares)) {
            answer.risk_share = Some(share);
        }
        let covering = |level: usize| estimates.iter().map(|answer| answer.intervals[level]).reduce(Interval::union);
        let union = (together == Together::Rivals)
            .then(|| Union::new((0..levels.len()).filter_map(covering).collect(), self.served.unit.as_deref()));
        let mut total = sum.map(|sum| self.of_total(&sum, work));
        self.add_quantities((projects, forecasts), &mut estimates, total.as_mut())?;
        Ok(Answers { total, union, estimates })
    }

    pub(super) fn describe(&self, work: &[&Work]) -> Result<Vec<Description>> {
        self.check_batch(work.len())?;
        let described = work.iter().zip(1..).map(|(one, number)| {
            self.served.describe(one).map_err(|error| match (error, &one.id) {
                (error, _) if work.len() == 1 => error,
                (error, Some(id)) => error.at(format!("`{}`", excerpt(id))),
                (error, None) => error.at(format!("project {number}")),
            })
        });
        let projects = described.collect::<Result<Vec<_>>>()?;
        if projects.iter().filter(|project| self.is_costly(project)).count() > MAX_COSTLY {
            let limit = count(MAX_COSTLY);
            return Err(Code::TooLarge.because(format!(
                "a batch may have at most {limit} projects with a range, `why`, `similar` or `also`"
            )));
        }
        self.served.check_left_out(&projects).map(|()| projects)
    }

    fn of_project(
        &self,
        project: &Description,
        forecast: &Forecast,
        (id, spent): (Option<&str>, Option<f64>),
        growth: Option<f64>,
    ) -> Answer {
        stop_if_abandoned();
        let (Served { model, .. }, Question { similar, why, .. }) = (&*self.served, &self.question);
        let mut answer = self.question.put_to(&forecast.effort, spent, growth);
        answer.warnings.splice(..0, present::warnings(&forecast.caveats, model.columns()));
        let subject = match id {
            Some(id) => &format!("`{}`", excerpt(id)),
            None if project.values.iter().all(|value| *value == Value::Missing) => {
                "With nothing known of it, a project"
            }
            None => "This project",
        };
        answer.sentence = advice::sentence(subject, &answer, self.served.unit.as_deref());
        if self.served.is_lent() {
            answer.warnings.iter_mut().for_each(Warning::withhold_history);
        }
        if let Some(precedents) = &self.precedents {
            answer.similar = similar.map(|count| precedents.nearest(&project.values, count));
            answer.why = why.then(|| Why::of(model, precedents, project, forecast.effort.median())).flatten();
        }
        answer
    }

    pub(super) fn of_total(&self, sum: &Sum, work: &[&Work]) -> Answer {
        let Question { levels, probabilities, scope_growth, .. } = &self.question;
        let spent = work.iter().filter_map(|work| work.spent).reduce(|sum, spent| sum + spent);
        let (effort, growth) = (sum.total(), scope_growth.unwrap_or(0.0));
        let mut total = Answer {
            curve: self.question.curve(&effort, spent),
            ..self.question.put_to(&effort, spent, *scope_growth)
        };
        let overruns = sum.forecasts.iter().filter(|forecast| forecast.caveats.contains(&Caveat::Overrun));
        let mut caveats = sum.forecasts.iter().flat_map(|forecast| &forecast.caveats);
        let short = caveats.find(|caveat| matches!(caveat, Caveat::ShortHistory { .. }));
        total.warnings.extend(present::warnings(short.map_or(&[], from_ref), self.served.columns()));
        total.warnings.extend(present::overruns(overruns.count()));
        if let Some(budget) = &mut total.budget {
            let p = probabilities.first().unwrap_or(&levels[0]).get();
            budget.reach = Some(Reach { p, items: sum.reach(budget.effort, p, growth) });
        }
        total.sentence = advice::sentence(
            &format!("In all, the backlog of {}", items(work.len())),
            &total,
            self.served.unit.as_deref(),
        );
        Answer { covers: Some(advice::covers(work.len(), growth, self.served.report.release_growth.as_ref())), ..total }
    }
}

impl Served {
    pub fn describe(&self, work: &Work) -> Result<Description> {
        self.describe_parts(&work.features, work.spent)
    }

    pub fn describe_parts<T: AsRef<str>>(&self, features: &[(T, T)], spent: Option<f64>) -> Result<Description> {
        let project = self.describer.describe_parts(features, spent)?;
        self.check_estimate(&project).map(|()| project)
    }

    /// Refuses projects that would take too many reduced models.
    pub(super) fn check_left_out(&self, projects: &[Description]) -> Result<()> {
        let sets = || projects.iter().map(|project| self.model.lacking(project)).collect::<HashSet<_>>().len();
        if projects.len() > MAX_REDUCED_MODELS && sets() > MAX_REDUCED_MODELS {
            return Err(Code::TooLarge.because(format!(
                "the projects leave out more than {} different sets of features, which is the limit; send them in smaller batches",
                count(MAX_REDUCED_MODELS)
            )));
        }
        Ok(())
    }
}

impl Question {
    fn put_to(&self, listed: &Arc<dyn Distribution>, spent: Option<f64>, growth: Option<f64>) -> Answer {
        let effort = grown(listed, spent, growth);
        let (estimate, expected) = (effort.median(), effort.expected());
        let intervals = self.intervals(&effort);
        let odds = |budget: f64| Budget { effort: budget, probability: effort.probability(budget), reach: None };
        let remaining = |spent: f64| Remaining {
            estimate: estimate - spent,
            expected: expected - spent,
            intervals: intervals.iter().map(|interval| interval.map(|bound| bound - spent)).collect(),
        };
        Answer {
            quantiles: self.quantiles(&effort),
            budget: self.budget.map(odds),
            budgets: self.budgets.iter().copied().map(odds).collect(),
            remaining: spent.map(remaining),
            scope_growth: growth.map(|share| Allowance { share, effort: (estimate - listed.median()).max(0.0) }),
            warnings: intervals
                .iter()
                .find(|interval| interval.upper.is_infinite())
                .map(present::unbounded)
                .into_iter()
                .collect(),
            estimate,
            expected,
            intervals,
            spent,
            ..Answer::default()
        }
    }

    pub(super) fn intervals(&self, effort: &dyn Distribution) -> Vec<Interval> {
        self.levels.iter().map(|level| effort.interval(*level)).collect()
    }

    pub(super) fn quantiles(&self, effort: &dyn Distribution) -> Vec<Quantile> {
        self.probabilities.iter().map(|p| Quantile { p: p.get(), effort: effort.quantile(p.get()) }).collect()
    }

    /// It spans nearly all of the distribution, and the budget if that is not far off.
    fn curve(&self, listed: &Arc<dyn Distribution>, spent: Option<f64>) -> Vec<Quantile> {
        if !self.is_drawn {
            return Vec::new();
        }
        let effort = grown(listed, spent, self.scope_growth);
        let far = [0.98, 0.9, 0.5].map(|p| effort.quantile(p)).into_iter().find(|far| far.is_finite()).unwrap_or(0.0);
        let near = effort.quantile(0.002);
        let width = (far - near).max(0.01 * far).max(1e-30);
        let budget = self.budget.filter(|budget| (near - width..far + width).contains(budget));
        let (low, high) =
            (budget.map_or(near, |budget| budget.min(near)), budget.map_or(far, |budget| budget.max(far)));
        let (low, high) = ((low - 0.05 * width).max(effort.spent), high + 0.05 * width);
        let at = |step: u32| low + (high - low) * f64::from(step) / f64::from(CURVE_STEPS);
        (0..=CURVE_STEPS).map(at).map(|at| Quantile { p: effort.probability(at), effort: at }).collect()
    }
}

pub(super) fn grown(listed: &Arc<dyn Distribution>, spent: Option<f64>, growth: Option<f64>) -> Grown {
    Grown { listed: listed.clone(), spent: spent.unwrap_or(0.0), share: growth.unwrap_or(0.0) }
}

pub(super) fn no_total() -> Error {
    Code::Unanswerable.because(
        "this model's method does not know how errors move together, so it gives no `total`; train with `synb-rvm`",
    )
}
