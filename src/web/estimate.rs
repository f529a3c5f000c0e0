//! One project: describe it, and see what it will take.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect};

use super::features::{self, Control, Input, PREFIX};
use super::fields::Fields;
use super::model::{self, Model, Ready};
use super::page::{Page, drawn, render_with};
use super::session::Writer;
use crate::error::Result;
use crate::history::{Role, excerpt};
use crate::import::Work;
use crate::model::Why;
use crate::present::{self, Answer, Measure, advice, percent, plots};
use crate::service::{Asked, KeptForecast, Service, Subject, blocking};

const SIMILAR: usize = 5;
const FEATURES_SHOWN: usize = 4;
const REASONS_SHOWN: usize = 7;

#[derive(Template)]
#[template(path = "estimate.html")]
struct Estimate {
    model: Model,
    fields: Fields,
    inputs: Vec<Input>,
    more_inputs: Vec<Input>,
    has_ids: bool,
    view: Result<View>,
    kept: Option<Result<KeptForecast>>,
}

struct View {
    answer: Answer,
    sentence: String,
    plot: String,
    bars: Vec<Bar>,
}

/// A feature's push, on a scale from 0 to 100 with no push at 50.
struct Bar {
    feature: String,
    value: String,
    effect: String,
    start: f64,
    length: f64,
}

/// The page of a model, with a project filled in.
pub fn estimate_path(model: &str, features: &[(&str, &str)]) -> String {
    let features = features.iter().map(|(name, value)| (format!("{PREFIX}{name}"), value));
    format!(
        "{}?{}",
        model::path(model),
        form_urlencoded::Serializer::new(String::new()).extend_pairs(features).finish()
    )
}

pub async fn show(State(service): State<Arc<Service>>, Ready(model): Ready, fields: Fields) -> Page {
    if !model.has_effort() {
        return Ok(Redirect::to(&format!("{}/dates", model.path)).into_response());
    }
    page(&service, model, fields, None).await
}

pub async fn keep(State(service): State<Arc<Service>>, _: Writer, Ready(model): Ready, fields: Fields) -> Page {
    let kept = async {
        service
            .keep_forecast(Some(&model.id()), fields.asked()?.check()?, Subject::Projects(vec![work(&fields)?]))
            .await
    };
    let kept = kept.await;
    page(&service, model, fields, Some(kept)).await
}

async fn page(service: &Service, model: Model, fields: Fields, kept: Option<Result<KeptForecast>>) -> Page {
    let served = service.served(Some(&model.id())).await?;
    let precedents = service.precedents(&served).await?;
    let (inputs, more_inputs) = features::inputs(&precedents, &served.report.drivers, model.unit_name(), &fields);
    let has_ids = precedents.history().column_with(Role::Id).is_some();
    let page =
        Estimate { view: view(service, &model, &fields).await, model, fields, inputs, more_inputs, has_ids, kept };
    render_with(page.view.as_ref().err().or(page.kept.as_ref().and_then(|kept| kept.as_ref().err())), &page)
}

fn work(fields: &Fields) -> Result<Work> {
    let features = fields.under(PREFIX).map(|(name, value)| (name.into(), value.into())).collect();
    Ok(Work { id: fields.get("id").map(Into::into), features, spent: fields.number("spent")? })
}

async fn view(service: &Service, model: &Model, fields: &Fields) -> Result<View> {
    let (question, work) = (Asked { similar: Some(SIMILAR), why: true, ..fields.asked()? }.check()?, work(fields)?);
    let inquiry = service.inquire(Some(&model.id()), question.drawn()).await?;
    blocking(move || {
        let answer = inquiry.answer(&inquiry.served.describer.describe(&work)?, work.spent);
        let subject = if work.features.is_empty() { "With nothing known of it, a project" } else { "This project" };
        Ok(View {
            sentence: present::range(subject, answer.estimate, &answer.intervals, inquiry.served.unit.as_deref()),
            plot: drawn(plots::spread(&answer, Measure::of(inquiry.served.unit.as_deref())))?,
            bars: answer.why.as_ref().filter(|_| !work.features.is_empty()).map(bars).unwrap_or_default(),
            answer,
        })
    })
    .await
}

fn bars(why: &Why) -> Vec<Bar> {
    let factors = advice::reasons(why, REASONS_SHOWN);
    let longest = factors.iter().map(|push| push.factor.ln().abs()).fold(2f64.ln(), f64::max);
    let bars = factors.iter().map(|push| {
        let reach = 50.0 * push.factor.ln() / longest;
        let (feature, value) = (excerpt(&push.feature), push.value.clone());
        Bar { feature, value, effect: advice::effect(push), start: 50.0 + reach.min(0.0), length: reach.abs() }
    });
    bars.collect()
}
