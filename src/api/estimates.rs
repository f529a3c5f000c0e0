//! `/estimate`

use axum::Json;
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, Uri};
use axum::response::{IntoResponse, Response};
use indexmap::IndexMap;
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use std::borrow::Cow;
use utoipa::ToSchema;

use super::body::{Body, Expected};
use super::extract::Current;
use super::extract::{names_of, parse_with_question};
use super::no_history::NoHistory;
use crate::error::{Code, Error, Result};
use crate::import::{Describer, Work, as_feature};
use crate::present::{Answer, Answers, WarningCode};
use crate::service::{Amount, Asked, MAX_BATCH, ModelName, Served, Together, blocking, once, parameter};

/// Reaches a feature whose name is taken by a parameter.
const FEATURE_PREFIX: &str = "x.";
const USUAL_REPLY_BYTES: usize = 1_000;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"model": "demo", "cl": [0.8], "total": true, "projects": [
    {"kloc": 40, "kind": "new", "experience": "high", "integrations": 2},
    {"kloc": 12, "kind": "migration", "experience": "low", "integrations": 0}]}))]
pub struct BatchRequest {
    /// An id, a name or `name@version`. It may be left out while there is one name.
    model: Option<String>,
    /// The effort that each project has used so far, in their order. Null stands for not known.
    spent: Option<Vec<Option<f64>>>,
    /// Each is an object of features, and may have `days_open` and `share_complete`. A number may be a range, such as `"30..60"`.
    /// A feature that is left out is unknown, and one that is null is blank.
    #[serde(deserialize_with = "first_projects")]
    #[schema(value_type = Vec<Object>, min_items = 1, max_items = 10_000)]
    projects: Vec<Box<RawValue>>,
    /// Also estimate their sum.
    #[serde(default)]
    total: bool,
    /// They are rival descriptions of one project; also give intervals that cover them all.
    #[serde(default)]
    union: bool,
    /// The team has no history. Each project gives its `estimate`, or `optimistic`, `likely` and `pessimistic`. With a
    /// `model`, that is borrowed, and projects give its features.
    #[serde(default)]
    no_history: bool,
    /// With `no_history`, what the figures are counted in.
    unit: Option<String>,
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
/// Every other parameter is a feature, such as `kloc=40`, or `days_open`. `kloc=30..60` is a guess that will hold 8 times
/// in 10. `x.NAME` reaches a feature whose name is taken. A feature that is left out is unknown, and one that is given empty is blank.
/// Those, and one that is unseen or out of range, are named in `warnings`.
#[utoipa::path(get, path = "/estimate", tag = "estimates", operation_id = "estimate",
    params(
        ("model" = Option<String>, Query, example = "demo",
            description = "An id, a name or `name@version`. It may be left out while there is one name."),
        NoHistory,
        Asked,
        ("spent" = Option<f64>, Query, description = "The effort that is used so far. All figures are then at completion, given that."),
        ("share_complete" = Option<String>, Query, description = "Beside `spent`, how much of the work is done, such as 0.4 or 40%."),
        ("features" = Option<BTreeMap<String, String>>, Query, style = Form, explode, description = "Each is a parameter of its own.",
            example = json!({"kloc": "40", "kind": "new", "experience": "high", "integrations": "2"}))),
    responses((status = 200, description = "The estimate.", body = Reply<Answer>)))]
pub async fn one(Current(workspace): Current, uri: Uri) -> Result<Response> {
    let (mut model, mut asked, mut spent) = (None, Asked::default(), None);
    let (mut no_history, query) = (NoHistory::default(), uri.query().unwrap_or_default());
    let mut features = Vec::with_capacity(query.bytes().filter(|byte| *byte == b'&').count() + 1);
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        match &*name {
            "model" => once(&mut model, &name, value)?,
            "no_history" => no_history.no_history = parameter(&name, &value)?,
            "spent" => once(&mut spent, &name, parameter::<Amount>(&name, &value)?.0)?,
            _ if asked.set(&name, &value)? => {}
            _ => features.push((name, value)),
        }
    }
    // Otherwise `unit` is a feature like any other.
    let units = features.extract_if(.., |(name, _)| no_history.no_history && name == "unit");
    for (name, unit) in units.collect::<Vec<_>>() {
        once(&mut no_history.unit, &name, unit.into_owned())?;
    }
    let inquiry = no_history.inquire(&workspace, model.as_deref(), &asked, None).await?;
    features.iter_mut().for_each(|(name, _)| unprefix(&inquiry.served.describer, name));
    let project = inquiry.served.describe_parts(&features, spent)?;
    let is_slow = inquiry.is_slow(&project);
    let reply = move || {
        let reply = Reply::new(&inquiry.served, with_hints(inquiry.answer(&project, spent)?));
        // `Json` would grow its buffer several times over, which shows on the busiest route.
        let mut body = Vec::with_capacity(USUAL_REPLY_BYTES);
        serde_json::to_writer(&mut body, &reply).map_err(|cause| Error::internal(&cause))?;
        Ok(([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], axum::body::Body::from(body))
            .into_response())
    };
    if is_slow { blocking(reply).await } else { reply() }
}

/// A feature that seems to be missing may have been taken for a parameter.
fn with_hints(mut answer: Answer) -> Answer {
    for warning in answer.warnings.iter_mut().filter(|warning| warning.code == WarningCode::MissingFeature) {
        let taken = warning.feature.as_deref().filter(|name| {
            ["model", "spent", "no_history"].contains(name) || names_of::<Asked>().iter().any(|own| own == name)
        });
        warning.message.extend(taken.map(|name| format!(" That name is a parameter here, so give it as `x.{name}`.")));
    }
    answer
}

/// Estimate many projects, and their total
///
/// A total allows for the error that the projects share, so its interval is not the sum of theirs.
#[utoipa::path(post, path = "/estimate", tag = "estimates", operation_id = "estimate_batch", request_body = BatchRequest,
    responses((status = 200, description = "The estimates.", body = Reply<Answers>)))]
pub async fn batch(Current(workspace): Current, request: Request) -> Result<Response> {
    let body = Body::read(request, workspace.admission(), Expected::Batch).await?;
    let permit = body.permit.clone();
    let (BatchRequest { model, spent, projects, total, union, no_history, unit }, asked) =
        blocking(move || parse_with_question(&body)).await?;
    let together = match (total, union) {
        (true, true) => {
            return Err(Code::InvalidValue
                .because("projects are either parts of a `total` or rivals in a `union`; ask for one"));
        }
        (true, _) => Together::Summed,
        (_, true) => Together::Rivals,
        _ => Together::Unrelated,
    };
    let inquiry = NoHistory { no_history, unit }.inquire(&workspace, model.as_deref(), &asked, None).await?;
    inquiry.check_batch(projects.len())?;
    let spent = spent.unwrap_or_else(|| vec![None; projects.len()]);
    if spent.len() != projects.len() {
        let (given, needed) = (spent.len(), projects.len());
        return Err(Code::InvalidValue
            .because(format!("`spent` lists {given}, and must list one for each of the {needed} projects")));
    }
    blocking(move || {
        let _until_answered = permit;
        let work = projects.iter().zip(spent).zip(1..).map(|((project, spent), number)| {
            let features = features(project).map_err(|error| error.at(format!("project {number}")))?;
            Ok(Work { id: None, features, spent })
        });
        let work = work.collect::<Result<Vec<_>>>()?;
        let answers = inquiry.answer_all(&work.iter().collect::<Vec<_>>(), together)?;
        Ok(Json(Reply::new(&inquiry.served, answers)).into_response())
    })
    .await
}

fn unprefix(describer: &Describer, name: &mut Cow<str>) {
    if name.strip_prefix(FEATURE_PREFIX).is_some_and(|bare| describer.knows(bare) || !describer.knows(name)) {
        name.to_mut().drain(..FEATURE_PREFIX.len());
    }
}

/// A project's names and values, as text.
pub fn features(project: &RawValue) -> Result<Vec<(String, String)>> {
    let fields: IndexMap<String, &RawValue> = serde_json::from_str(project.get())
        .map_err(|_| Code::MalformedRequest.because(r#"it must be an object of features, such as {"kloc": 40}"#))?;
    fields.iter().map(|(name, value)| as_feature(name, value)).collect()
}

/// Keeps one project past the limit, so that a body of millions takes no memory to refuse.
pub fn first_projects<'de, D: Deserializer<'de>>(list: D) -> std::result::Result<Vec<Box<RawValue>>, D::Error> {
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
