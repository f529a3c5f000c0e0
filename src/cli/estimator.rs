//! A model to ask: one that a server has, or one that is learned here from a file.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};

use super::client::{Client, pairs};
use super::datasets::read_history;
use super::output::{remark, with_progress};
use crate::api::{Listing, ModelReply, Reply};
use crate::error::{Code, Error};
use crate::history::Column;
use crate::import::{BacklogOptions, Describer, Dialect, Options, Work};
use crate::model::{Precedents, Recipe};
use crate::present::backlog::Plan;
use crate::present::{self, Answers};
use crate::service::{Asked, Inquiry, KeptForecast, ModelFields, ModelName, Served, Together};

pub struct Estimator {
    pub columns: Vec<Column>,
    /// Of its history's file.
    pub dialect: Dialect,
    pub unit: Option<String>,
    /// Whether its history records a cost, a duration or an effort beside its target.
    pub records_more: bool,
    /// Its id keeps every question to one version.
    model: ModelName,
    source: Source,
}

enum Source {
    /// With the projects that it learned from, unless it has no history.
    Here(Arc<Served>, Option<Arc<Precedents>>),
    /// `is_borrowed` is whether it answers for another team, which has no history.
    Server { client: Client, is_borrowed: bool },
}

impl Estimator {
    /// Says on standard error how the file was read, and how far the model can be trusted.
    pub fn learn(file: &Path, options: &Options, recipe: &Recipe) -> Result<Self> {
        let reading = read_history(file, options)?;
        let details = reading.details.clone();
        let (served, precedents) = with_progress("Learning", |progress| Served::learn(reading, recipe, progress))?;
        let summary = present::summary(&served.report, details.unit.as_deref());
        remark(&(summary.into_iter().take(3).collect::<Vec<_>>().join("\n") + "\n"));
        Ok(Self {
            columns: details.columns,
            dialect: details.dialect,
            unit: details.unit,
            records_more: !served.report.also.is_empty(),
            model: served.name.clone(),
            source: Source::Here(served.into(), Some(precedents.into())),
        })
    }

    /// It goes by how estimates turn out in public histories.
    pub fn without_history(unit: Option<String>, backlog: Option<(&[u8], &Dialect)>) -> Result<Self> {
        let served = Served::without_history(unit, backlog)?;
        let (columns, model, unit) = (served.columns().to_vec(), served.name.clone(), served.unit.clone());
        Ok(Self {
            columns,
            dialect: Dialect::default(),
            unit,
            records_more: false,
            model,
            source: Source::Here(served.into(), None),
        })
    }

    pub fn find(client: Client, model: Option<&str>, is_borrowed: bool) -> Result<Self> {
        let name = match model.filter(|name| !name.is_empty()) {
            Some(name) => name.to_owned(),
            None => only_model(&client)?,
        };
        let ModelFields { model, unit, columns, dialect, records_more } = client.get(&["models", &name, "fields"])?;
        let records_more = !is_borrowed && records_more;
        Ok(Self { columns, dialect, unit, records_more, model, source: Source::Server { client, is_borrowed } })
    }

    pub fn reply<T>(&self, answer: T) -> Reply<'_, T> {
        Reply { model: Cow::Borrowed(&self.model), unit: self.unit.as_deref().map(Cow::from), answer }
    }

    pub fn ask(&self, work: &[&Work], asked: &Asked, together: Together) -> Result<Answers> {
        match &self.source {
            Source::Here(served, precedents) => Ok(inquiry(served, precedents, asked)?.answer_all(work, together)?),
            Source::Server { is_borrowed, .. } => {
                let spent: Vec<_> = work.iter().map(|work| work.spent).collect();
                let request = json!({"projects": self.projects(work)?, "spent": spent, "total": together == Together::Summed, "union": together == Together::Rivals, "no_history": is_borrowed});
                self.post("estimate", asked, request)
            }
        }
    }

    pub fn backlog(&self, file: Vec<u8>, dialect: &Dialect, options: &BacklogOptions, asked: &Asked) -> Result<Plan> {
        match &self.source {
            Source::Here(served, precedents) => {
                Ok(inquiry(served, precedents, asked)?.backlog(&file, dialect, options)?)
            }
            Source::Server { client, is_borrowed } => {
                let request = client.request(Method::POST, &["backlog"]).query(&[("model", self.model.id)]);
                let request = request.query(&[("no_history", is_borrowed)]);
                client.send(request.query(&pairs(dialect)?).query(&pairs(options)?).query(&pairs(asked)?).body(file))
            }
        }
    }

    /// Keeps the forecast of one project, or of a total.
    pub fn keep(&self, id: &str, work: &[&Work], asked: &Asked, together: Together) -> Result<KeptForecast> {
        let items = work.iter().zip(self.projects(work)?);
        let items: Vec<_> =
            items.map(|(work, project)| json!({"id": work.id, "project": project, "spent": work.spent})).collect();
        let mut request = if together == Together::Summed { json!({"items": items}) } else { items[0].clone() };
        request["id"] = id.into();
        self.post("forecasts", asked, request)
    }

    /// They are read here first, since JSON cannot say that a name was given twice.
    fn projects(&self, work: &[&Work]) -> Result<Vec<Value>, Error> {
        let describer = Describer::new(&self.columns);
        work.iter().map(|work| describer.describe(work).map(|_| json!(work.by_name()))).collect()
    }

    fn post<T: serde::de::DeserializeOwned>(&self, path: &str, asked: &Asked, mut request: Value) -> Result<T> {
        let Source::Server { client, .. } = &self.source else {
            return Err(Code::MalformedRequest.because("that needs a server, and not `--history`").into());
        };
        request["model"] = json!(self.model.id);
        json!(asked).as_object().into_iter().flatten().for_each(|(name, value)| request[name] = value.clone());
        client.send(client.request(Method::POST, &[path]).json(&request))
    }
}

/// The name that is meant when none is given.
fn only_model(client: &Client) -> Result<String> {
    let Listing::<ModelReply> { items, next } = client.get(&["models"])?;
    if let (Some(first), None) = (items.first(), next)
        && items.iter().all(|model| model.name == first.name)
    {
        return Ok(first.name.clone());
    }
    // An estimate settles every other case, or says why it cannot. It is slower, since it fits a model with no features.
    Ok(client.get::<Reply<Value>>(&["estimate"])?.model.id.to_string())
}

fn inquiry(served: &Arc<Served>, precedents: &Option<Arc<Precedents>>, asked: &Asked) -> Result<Inquiry, Error> {
    match precedents {
        Some(_) => Ok(Inquiry { served: served.clone(), precedents: precedents.clone(), question: asked.check()? }),
        None => Inquiry::without_history(served.clone(), asked.check()?),
    }
}
