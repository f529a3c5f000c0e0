//! Each tool, as a call of the use case that the API has for it.

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::arguments::{Nothing, OfBacklog, OfModel, OfProject, Tool};
use super::server::Toolbox;
use crate::api::{Problem, Reply, features, parse_json, parse_with_question};
use crate::error::{Code, Error, Result};
use crate::history::{Profile, fold};
use crate::import::{Backlog, Work};
use crate::present::backlog::{Line, Plan};
use crate::present::{self, Answers};
use crate::service::{Amount, Asked, Inquiry, Opened, Served, Slicing, Together, Workspace, blocking, parameter};

/// An assistant reads every word, so long lists are cut.
const MAX_MODELS: u32 = 50;
const MAX_CHOICES: usize = 30;
const MAX_ITEMS: usize = 100;

impl Toolbox for Arc<Workspace> {
    async fn call(&self, tool: Tool, arguments: Map<String, Value>) -> std::result::Result<Value, String> {
        let arguments = Value::Object(arguments).to_string().into_bytes();
        let answer = async {
            match tool {
                Tool::ListModels => self.unless_cut_off(list_models(self, parse_json(&arguments)?)).await,
                Tool::Estimate => estimate(self, parse_with_question(&arguments)?).await,
                Tool::TotalBacklog => total_backlog(self, parse_with_question(&arguments)?).await,
                Tool::Schedule => schedule(self, &arguments).await,
                Tool::TrackRecord => self.unless_cut_off(track_record(self, parse_json(&arguments)?)).await,
                Tool::Portfolio => {
                    let Nothing {} = parse_json(&arguments)?;
                    Ok(json!({"items": self.unless_cut_off(self.portfolio()).await?}))
                }
            }
        };
        answer.await.map_err(|error: Error| Problem::from(error).detail)
    }
}

async fn list_models(workspace: &Workspace, OfModel { model }: OfModel) -> Result<Value> {
    let names = match model {
        Some(name) => vec![name],
        None => {
            let own = workspace.named_models(MAX_MODELS).await?.into_iter().filter(|model| model.serving);
            let borrowed = workspace.borrowed_models().await?;
            own.map(|model| model.name).chain(borrowed.iter().map(|served| served.name.name.clone())).collect()
        }
    };
    let mut models = Vec::new();
    for name in names {
        let opened = match workspace.opened(Some(&name)).await {
            Err(error) if error.code == Code::ModelNotReady => {
                models.push(json!({"name": name, "error": error.to_string()}));
                continue;
            }
            opened => opened?,
        };
        let Opened { name, effort, dates, .. } = &*opened;
        let effort = match effort {
            Ok(served) => json!({"unit": served.unit, "fields": fields(workspace, served).await?}),
            Err(_) => Value::Null,
        };
        let dates = dates.as_ref().ok().map(|dates| {
            let overview = &dates.overview;
            let releases =
                overview.releases.iter().take(MAX_CHOICES).map(|open| format!("{}:{}", open.kind, open.name));
            json!({"as_of": overview.as_of, "open_items": overview.open, "releases": Vec::from_iter(releases)})
        });
        models.push(json!({"name": name.name, "version": name.version, "effort": effort, "dates": dates}));
    }
    Ok(json!({"models": models}))
}

/// With the values that each has had, unless the model is another workspace's.
async fn fields(workspace: &Workspace, served: &Arc<Served>) -> Result<Vec<Value>> {
    let precedents = if served.is_lent() { None } else { Some(workspace.precedents(served).await?) };
    let profile =
        |place| precedents.as_ref()?.profiles().iter().find(|(own, _)| *own == place).map(|(_, profile)| profile);
    let columns = served.columns().iter().enumerate().filter(|(_, column)| column.role.predicts());
    let fields = columns.map(|(place, column)| {
        let mut field = json!({"name": column.name, "kind": column.kind, "role": column.role});
        match profile(place) {
            _ if !column.levels.is_empty() => field["values"] = json!(column.levels),
            Some(Profile::Choices(choices)) if !choices.is_empty() => {
                field["values"] = json!(choices[..choices.len().min(MAX_CHOICES)])
            }
            Some(Profile::Numbers { least, median, most }) => {
                field["past"] = json!({"least": least, "median": median, "most": most})
            }
            _ => {}
        }
        field
    });
    Ok(fields.collect())
}

async fn estimate(
    workspace: &Workspace,
    (OfProject { model, project, spent }, asked): (OfProject, Asked),
) -> Result<Value> {
    let inquiry = workspace.inquire(model.as_deref(), asked.check()?).await?;
    let work = Work { id: None, features: project.as_deref().map(features).transpose()?.unwrap_or_default(), spent };
    blocking(move || Ok(json!(Reply::new(&inquiry.served, inquiry.answer(&inquiry.served.describe(&work)?, spent)?))))
        .await
}

async fn total_backlog(
    workspace: &Workspace,
    (OfBacklog { model, projects }, asked): (OfBacklog, Asked),
) -> Result<Value> {
    let inquiry = workspace.inquire(model.as_deref(), asked.check()?).await?;
    let served = inquiry.served.clone();
    let plan = match projects {
        Some(projects) => blocking(move || plan_of(&inquiry, &projects)).await?,
        None => workspace.stored_backlog(inquiry).await?,
    };
    let riskiest = plan.riskiest().into_iter().map(|Line { id, title, answer }| {
        json!({"id": id, "title": title, "estimate": answer.estimate, "intervals": answer.intervals, "risk_share": answer.risk_share})
    });
    let sentences = [Some(plan.total.sentence.clone()), plan.reach(), plan.concentration(), plan.total.covers.clone()];
    let sentence = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let answer = json!({"sentence": sentence, "items": plan.estimates.len(), "total": plan.total, "riskiest": Vec::from_iter(riskiest)});
    Ok(json!(Reply::new(&served, answer)))
}

fn plan_of(inquiry: &Inquiry, projects: &[Box<RawValue>]) -> Result<Plan> {
    inquiry.check_batch(projects.len())?;
    let work = projects
        .iter()
        .zip(1..)
        .map(|(project, number)| work(inquiry, project).map_err(|error| error.at(format!("project {number}"))));
    let work = work.collect::<Result<Vec<_>>>()?;
    let Answers { estimates, total, .. } = inquiry.answer_all(&Vec::from_iter(&work), Together::Summed)?;
    let lines = work.into_iter().zip(estimates).zip(1..).map(|((work, answer), number)| Line {
        id: work.id.unwrap_or_else(|| format!("project {number}")),
        title: None,
        answer,
    });
    Ok(Plan {
        estimates: lines.collect(),
        total: total.unwrap_or_default(),
        groups: Vec::new(),
        backlog: Backlog::default(),
    })
}

/// `id` and `spent` are the item's own, unless the model has fields of those names.
fn work(inquiry: &Inquiry, project: &RawValue) -> Result<Work> {
    let mut features = features(project)?;
    let mut take = |own: &str| {
        let is_field =
            inquiry.served.columns().iter().any(|column| column.role.predicts() && fold(&column.name) == own);
        let place = features.iter().position(|(name, _)| name == own && !is_field)?;
        Some(features.remove(place).1).filter(|value| !value.is_empty())
    };
    let (id, spent) = (take("id"), take("spent").map(|spent| parameter("spent", &spent)).transpose()?);
    Ok(Work { id, features, spent: spent.map(|Amount(spent)| spent) })
}

async fn schedule(workspace: &Workspace, arguments: &[u8]) -> Result<Value> {
    let mut answer = workspace.schedule(parse_json(arguments)?).await?;
    let left_out = answer.schedule.items.len().saturating_sub(MAX_ITEMS);
    answer.schedule.items.truncate(MAX_ITEMS);
    let mut answer = json!(answer);
    if left_out > 0 {
        answer["items_left_out"] = left_out.into();
    }
    Ok(answer)
}

async fn track_record(workspace: &Workspace, OfModel { model }: OfModel) -> Result<Value> {
    let name = workspace.opened(model.as_deref()).await?.name.name.clone();
    let (standing, record) = (workspace.track_record(&name, Slicing::default()).await?, workspace.model(&name).await?);
    let on_past_work = record.report()?.map(|report| present::summary(&report, record.unit.as_deref()));
    Ok(json!({
        "model": standing.model, "sentence": standing.sentence, "summary": standing.summary, "projects": standing.record.projects,
        "totals": standing.record.totals, "drift": standing.record.drift, "dates": standing.dates.levels, "on_past_work": on_past_work,
    }))
}
