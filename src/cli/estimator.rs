//! A model to ask: one that a server has, or one that is learned here from a file.

use std::path::Path;

use anyhow::Result;
use reqwest::Method;
use serde_json::{Map, Value, json};

use super::client::Client;
use super::datasets::read_history;
use super::output::{remark, with_progress};
use crate::api::{DatasetReply, ModelReply, Reply};
use crate::history::Column;
use crate::import::{Dialect, Options};
use crate::methods::Recipe;
use crate::present;
use crate::service::{Answers, Error, Question, Served, Together};

/// A project's features, by name.
pub type Features = [(String, String)];

pub struct Estimator {
    pub columns: Vec<Column>,
    /// Of its history's file.
    pub dialect: Dialect,
    place: Place,
}

enum Place {
    Here(Box<Served>),
    /// The id keeps every question to one version.
    Server {
        client: Client,
        id: String,
    },
}

impl Estimator {
    /// Says on standard error how the file was read, and how far the model can be trusted.
    pub fn learn(file: &Path, options: &Options, recipe: &Recipe) -> Result<Self> {
        let reading = read_history(file, options)?;
        let details = reading.details.clone();
        let (served, report) = with_progress("Learning", |progress| Served::learn(reading, recipe, progress))?;
        remark(
            &(present::summary(&report, details.unit.as_deref()).into_iter().take(3).collect::<Vec<_>>().join("\n")
                + "\n"),
        );
        Ok(Self { columns: details.columns, dialect: details.dialect, place: Place::Here(Box::new(served)) })
    }

    pub fn find(client: Client, model: Option<&str>) -> Result<Self> {
        // Only an estimate finds the one model when none is named.
        let probe: Reply<Value> = client.send(client.request(Method::GET, &["estimate"]).query(&[("model", model)]))?;
        let id = probe.model.id.to_string();
        let ModelReply { dataset, .. } = client.get(&["models", &id])?;
        let DatasetReply { columns, dialect, .. } = client.get(&["datasets", &dataset.to_string()])?;
        Ok(Self { columns, dialect, place: Place::Server { client, id } })
    }

    pub fn ask(&self, projects: &[&Features], levels: &[f64], total: bool) -> Result<Reply<'_, Answers>> {
        let question = Question::new(levels)?;
        let describer = crate::import::Describer::new(&self.columns);
        let described =
            projects.iter().map(|features| describer.read(features.iter().map(|(name, value)| (name, value))));
        let described = described.collect::<Result<Vec<_>, _>>().map_err(Error::from)?;
        match &self.place {
            Place::Here(served) => Ok(Reply::new(
                served,
                served.answer_all(&described, &question, if total { Together::Summed } else { Together::Unrelated })?,
            )),
            Place::Server { client, id } => {
                let projects: Vec<_> = projects.iter().map(|features| as_object(features)).collect();
                client.send(
                    client
                        .request(Method::POST, &["estimate"])
                        .json(&json!({"model": id, "cl": levels, "projects": projects, "total": total})),
                )
            }
        }
    }
}

/// A name that is given twice is a set of labels, or it would have been refused.
fn as_object(features: &Features) -> Map<String, Value> {
    let mut object = Map::new();
    for (name, value) in features.iter().filter(|(_, value)| !value.is_empty()) {
        let earlier = object.get(name).and_then(Value::as_str).map(|earlier| format!("{earlier};"));
        object.insert(name.clone(), (earlier.unwrap_or_default() + value).into());
    }
    object
}
