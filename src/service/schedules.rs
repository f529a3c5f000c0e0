//! Putting a question about dates to a model.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{Days, NaiveDate};
use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;
use utoipa::ToSchema;
use uuid::Uuid;

use super::estimates::no_total;
use super::served::Origin;
use super::{Asked, DateQuestion, Inquiry, ModelName, Opened, Reading, Served, Workspace, blocking, names};
use crate::error::{Code, Error, Result};
use crate::history::{History, WorkItem, excerpt, fold, today};
use crate::import::{Work, as_feature};
use crate::methods::Progress;
use crate::model::{Recipe, Sum};
use crate::present;
use crate::schedule::answer::DateWarningCode;
use crate::schedule::{self, Efforts, Forecaster, Priors, Question, Record, Schedule, Subject};

/// An answer about dates.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ScheduleReply)]
pub struct Scheduled {
    pub model: ModelName,
    /// The answer in plain words.
    #[schema(
        example = "Release 4.2 will most likely be done around 5 March 2027, and 8 times in 10 between 19 February and 30 March."
    )]
    pub sentence: String,
    #[serde(flatten)]
    pub schedule: Schedule,
}

/// A model, with what a question about dates needs of its history.
pub struct Scheduler {
    pub model: Arc<Opened>,
    /// It must be there if a question goes by the effort of the history's open items.
    pub(super) history: Option<History>,
}

impl Workspace {
    pub async fn schedule(&self, asked: DateQuestion) -> Result<Scheduled> {
        asked.check()?;
        let scheduler = self.scheduler(self.opened(asked.model.as_deref()).await?, &asked).await?;
        blocking(move || scheduler.answer(&asked)).await
    }

    pub(super) async fn scheduler(&self, model: Arc<Opened>, asked: &DateQuestion) -> Result<Scheduler> {
        let mut history = None;
        if asked.capacity.is_some() && asked.projects.is_none() {
            let (dataset, revision) = model.origin.stored()?;
            let stored = self.unless_cut_off(self.history(dataset, revision)).await?;
            history = Some(stored.ok_or_else(|| names::not_found("model", &model.name.name))?);
        }
        Ok(Scheduler { model, history })
    }
}

impl Scheduler {
    /// Learns a file's history here and now, with no store. Effort is learned only if it is wanted.
    pub fn learn(reading: Reading, with_effort: bool, progress: &Progress) -> Result<Self> {
        let (history, recipe) = (reading.history.clone(), Recipe::default());
        let name = ModelName { id: Uuid::nil(), name: reading.name.clone(), version: 1, method: recipe.method.name() };
        let dates = Forecaster::fit(&Record::of(&history, today()), &Priors::default(), recipe.seed);
        let dates = dates.map_err(|why| Code::Unlearnable.because(why.to_string()));
        let effort = match with_effort {
            true => Ok(Arc::new(Served::learn(reading, &recipe, progress)?.0)),
            false => Err(Code::Unanswerable.because("no effort was learned")),
        };
        Ok(Self {
            model: Arc::new(Opened { name, effort, dates, origin: Origin::Unstored, bytes: 0, is_provisional: false }),
            history: Some(history),
        })
    }

    /// It uses every core, so it is not for the async threads.
    pub fn answer(&self, asked: &DateQuestion) -> Result<Scheduled> {
        self.answer_for(asked, None)
    }

    /// With a capacity, `listed` work stands in for that of the question's plan.
    pub(super) fn answer_for(&self, asked: &DateQuestion, listed: Option<Vec<Work>>) -> Result<Scheduled> {
        let question = asked.check()?;
        let schedule = match asked.capacity {
            Some(capacity) => self.by_capacity(asked, &question, capacity, listed)?,
            None => {
                let forecaster = self.model.dates.as_ref().map_err(Error::clone)?;
                let mut schedule = forecaster.answer(&question)?;
                schedule.warnings.splice(..0, forecaster.overview.warnings(today()));
                schedule
            }
        };
        let sentence = present::dates::sentence(&question, &schedule);
        Ok(Scheduled { model: self.model.name.clone(), sentence, schedule })
    }

    fn by_capacity(
        &self,
        asked: &DateQuestion,
        question: &Question,
        capacity: f64,
        listed: Option<Vec<Work>>,
    ) -> Result<Schedule> {
        let (served, forecaster) = (self.model.effort.clone()?, self.model.dates.as_ref().ok());
        let day = forecaster.map_or(today(), |forecaster| forecaster.overview.as_of.max(today()));
        let work = match (listed, &asked.projects) {
            (Some(listed), _) => listed,
            (None, Some(projects)) => projects.iter().map(described).collect::<Result<_>>()?,
            (None, None) => self.open_work(&question.subject, day)?,
        };
        let inquiry = Inquiry { served: served.clone(), precedents: None, question: Asked::default().check()? };
        let forecasts = served.model.forecast_all(&inquiry.describe(&Vec::from_iter(&work))?);
        let sum = Sum::of(&forecasts).ok_or_else(no_total)?;
        let items =
            forecasts.iter().map(|forecast| (forecast.spent, forecast.effort.expected() - forecast.spent)).collect();
        let (efforts, ids) =
            (Efforts { items, of_first: &|count| sum.first(count) }, work.iter().map(|work| work.id.clone()).collect());
        let from =
            (asked.start.unwrap_or(day + Days::new(1)), forecaster.map(Forecaster::working_week).unwrap_or_default());
        let mut schedule = schedule::by_capacity(question, (&efforts, ids), capacity, from)?;
        schedule.warnings.extend(asked.release.as_ref().map(|_| {
            DateWarningCode::ListedWorkOnly.saying(
                "This covers the items that are open now. Ask with no capacity to allow for those that will be added.",
            )
        }));
        Ok(schedule)
    }

    /// The open items of a plan or a release, in order.
    fn open_work(&self, subject: &Subject, day: NaiveDate) -> Result<Vec<Work>> {
        let History { columns, items, .. } =
            self.history.as_ref().ok_or_else(|| Error::internal(&"the history was not read"))?;
        let open = items.iter().filter(|item| item.is_to_do());
        let chosen: Vec<&WorkItem> = match subject {
            Subject::Plan(ids) => {
                let mut by_id: HashMap<_, _> =
                    open.filter_map(|item| Some((fold(item.id.as_deref()?), item))).collect();
                let find = |id: &String| {
                    by_id.remove(&*fold(id)).ok_or_else(|| {
                        let cause =
                            format!("`plan` lists `{}` twice, or it is no open item with work of its own", excerpt(id));
                        Code::UnknownName.because(cause).in_parameter("plan")
                    })
                };
                ids.iter().map(find).collect::<Result<_>>()?
            }
            Subject::Release { name, .. } => {
                let (kind, name) = self.model.dates.as_ref().map_err(Error::clone)?.full_name(name)?;
                let names_it = |item: &&WorkItem| {
                    item.groups(columns).any(|(_, own_kind, own)| own_kind == kind && fold(&own) == fold(name))
                };
                open.filter(names_it).collect()
            }
            _ => Vec::new(),
        };
        if chosen.is_empty() {
            return Err(Code::Unanswerable.because("that work has no open items"));
        }
        Ok(chosen.into_iter().map(|item| Work::of(item, columns, day)).collect())
    }
}

fn described(project: &serde_json::Map<String, serde_json::Value>) -> Result<Work> {
    let feature = |(name, value): (&String, _)| {
        let value = to_raw_value(value).map_err(|cause| Code::InvalidValue.because(cause.to_string()))?;
        as_feature(name, &value)
    };
    Ok(Work { features: project.iter().map(feature).collect::<Result<_>>()?, ..Work::default() })
}
