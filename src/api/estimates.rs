//! `/estimate`

use std::borrow::Cow;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use axum::response::{IntoResponse, Response};
use indexmap::IndexMap;
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::extract::{Body, MEGABYTE, parse_json};
use crate::history::Description;
use crate::import::{Describer, as_cell, excerpt};
use crate::service::{
    Answer, Answers, Code, MAX_BATCH, ModelName, Question, Result, Served, Service, Together, blocking,
};

const MAX_BATCH_BYTES: usize = 32 * MEGABYTE;
/// Reaches a feature whose name is taken by a parameter.
const FEATURE_PREFIX: &str = "x.";

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"model": "demo", "cl": [0.8], "total": true, "projects": [
    {"kloc": 40, "kind": "new", "experience": "high", "integrations": 2},
    {"kloc": 12, "kind": "migration", "experience": "low", "integrations": 0}]}))]
pub struct BatchRequest {
    /// An id, a name or `name@version`. It may be left out while there is one name.
    model: Option<String>,
    /// Confidence levels, strictly between 0 and 1. By default 0.8.
    #[serde(default)]
    cl: Vec<f64>,
    /// Each is an object of features, and may have `days_open`.
    #[serde(deserialize_with = "first_projects")]
    #[schema(value_type = Vec<Object>, min_items = 1, max_items = 10_000)]
    projects: Vec<Box<RawValue>>,
    /// Also estimate their sum.
    #[serde(default)]
    total: bool,
    /// They are rival descriptions of one project; also give intervals that cover them all.
    #[serde(default)]
    union: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Estimate)]
pub struct Reply<'a, T> {
    pub model: Cow<'a, ModelName>,
    #[schema(example = "hours")]
    pub unit: Option<Cow<'a, str>>,
    #[serde(flatten)]
    pub answer: T,
}

impl<'a, T: Serialize> Reply<'a, T> {
    pub fn new(served: &'a Served, answer: T) -> Self {
        Self { model: Cow::Borrowed(&served.name), unit: served.unit.as_deref().map(Cow::from), answer }
    }
}

/// Estimate one project
///
/// Every parameter but `model` and `cl` is a feature, such as `kloc=40`, or `days_open`. `x.NAME` reaches a feature
/// whose name is taken. A feature that is missing, unseen or out of range widens the interval, and is named in `warnings`.
#[utoipa::path(get, path = "/estimate", tag = "estimates", operation_id = "estimate",
    params(
        ("model" = Option<String>, Query, example = "demo",
            description = "An id, a name or `name@version`. It may be left out while there is one name."),
        ("cl" = Option<Vec<f64>>, Query, example = json!([0.8]), description = "Confidence levels, strictly between 0 and 1. By default 0.8."),
        ("features" = Option<BTreeMap<String, String>>, Query, style = Form, explode, description = "Each is a parameter of its own.",
            example = json!({"kloc": "40", "kind": "new", "experience": "high", "integrations": "2"}))),
    responses((status = 200, description = "The estimate.", body = Reply<Answer>)))]
pub async fn one(State(service): State<Arc<Service>>, uri: Uri) -> Result<Response> {
    let (mut model, mut levels, mut features) = (None, Vec::new(), Vec::with_capacity(32));
    for (name, value) in form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()) {
        match &*name {
            "model" if model.is_some() => {
                return Err(Code::InvalidValue.because("`model` is given twice; a feature of that name is `x.model`"));
            }
            "model" => model = Some(value),
            "cl" => levels.push(value.parse().map_err(|_| Question::bad_level(&value))?),
            _ => features.push((name, value)),
        }
    }
    let question = Question::new(&levels)?;
    let served = service.served(model.as_deref()).await?;
    let describer = &served.describer;
    let project = describer.read(features.iter().map(|(name, value)| (unprefixed(describer, name), value)))?;
    Ok(Json(Reply::new(&served, served.answer(&project, &question))).into_response())
}

/// Estimate many projects, and their total
///
/// A total allows for the error that the projects share, so its interval is not the sum of theirs.
#[utoipa::path(post, path = "/estimate", tag = "estimates", operation_id = "estimate_batch", request_body = BatchRequest,
    responses((status = 200, description = "The estimates.", body = Reply<Answers>)))]
pub async fn batch(State(service): State<Arc<Service>>, Body(body): Body<MAX_BATCH_BYTES>) -> Result<Response> {
    let request: BatchRequest = blocking(move || parse_json(&body)).await?;
    let question = Question::new(&request.cl)?;
    let together = match (request.total, request.union) {
        (true, true) => {
            return Err(Code::InvalidValue
                .because("projects are either parts of a `total` or rivals in a `union`; ask for one"));
        }
        (true, _) => Together::Summed,
        (_, true) => Together::Rivals,
        _ => Together::Unrelated,
    };
    let served = service.served(request.model.as_deref()).await?;
    served.check_batch(request.projects.len())?;
    blocking(move || {
        let numbered = request.projects.iter().zip(1..);
        let projects = numbered.map(|(project, number)| {
            describe(&served.describer, project).map_err(|error| error.at(format!("project {number}")))
        });
        let answers = served.answer_all(&projects.collect::<Result<Vec<_>>>()?, &question, together)?;
        Ok(Json(Reply::new(&served, answers)).into_response())
    })
    .await
}

fn unprefixed<'a>(describer: &Describer, name: &'a str) -> &'a str {
    name.strip_prefix(FEATURE_PREFIX).filter(|bare| describer.knows(bare) || !describer.knows(name)).unwrap_or(name)
}

fn describe(describer: &Describer, project: &RawValue) -> Result<Description> {
    Ok(describer.read(features(project)?)?)
}

/// A project's names and values, as text.
pub fn features(project: &RawValue) -> Result<Vec<(String, String)>> {
    let fields: IndexMap<String, &RawValue> = serde_json::from_str(project.get())
        .map_err(|_| Code::MalformedRequest.because(r#"it must be an object of features, such as {"kloc": 40}"#))?;
    let cells = fields.iter().map(|(name, value)| {
        let nested = || {
            Code::InvalidValue
                .because(format!("`{}` is nested; give a number, text or a list of labels", excerpt(name)))
        };
        Ok((name.clone(), as_cell(value).ok_or_else(nested)?.into_owned()))
    });
    cells.collect()
}

/// Keeps one project past the limit, so that a body of millions takes no memory to refuse.
fn first_projects<'de, D: Deserializer<'de>>(list: D) -> std::result::Result<Vec<Box<RawValue>>, D::Error> {
    struct First;
    impl<'de> Visitor<'de> for First {
        type Value = Vec<Box<RawValue>>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a list of projects")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> std::result::Result<Self::Value, A::Error> {
            let projects = std::iter::from_fn(|| list.next_element().transpose()).take(MAX_BATCH + 1);
            let projects = projects.collect::<std::result::Result<Vec<_>, _>>()?;
            while projects.len() > MAX_BATCH && list.next_element::<IgnoredAny>()?.is_some() {}
            Ok(projects)
        }
    }
    list.deserialize_seq(First)
}
