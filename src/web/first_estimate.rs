//! An estimate for a team that has finished nothing yet.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;

use super::features::PREFIX;
use super::fields::Fields;
use super::page::{Page, drawn, render_with};
use crate::error::Result;
use crate::import::Work;
use crate::present::{self, Answer, Measure, advice, amount, percent, plots};
use crate::service::{Caller, Service};

#[derive(Template)]
#[template(path = "first_estimate.html")]
struct FirstEstimate {
    viewer: Option<Caller>,
    fields: Fields,
    /// The parts that show an answer know it by this name.
    model: Unit,
    /// There is none until an estimate is typed.
    view: Option<Result<View>>,
}

struct Unit(Option<String>);

struct View {
    answer: Answer,
    sentence: String,
    plot: String,
}

impl Unit {
    fn unit(&self) -> Option<&str> {
        self.0.as_deref()
    }

    fn amount(&self, effort: &f64) -> String {
        amount(*effort, self.unit())
    }

    fn figure(&self, effort: &f64) -> String {
        present::figure(*effort)
    }
}

pub async fn show(State(service): State<Arc<Service>>, viewer: Caller, fields: Fields) -> Page {
    let features: Vec<_> = fields.under(PREFIX).map(|(name, value)| (name.into(), value.into())).collect();
    let (work, unit) = (Work { features, ..Work::default() }, Unit(fields.get("unit").map(Into::into)));
    let view = if work.features.is_empty() { None } else { Some(view(&service, &work, &unit, &fields).await) };
    let page = FirstEstimate { viewer: Some(viewer), fields, model: unit, view };
    render_with(page.view.as_ref().and_then(|view| view.as_ref().err()), &page)
}

async fn view(service: &Service, work: &Work, unit: &Unit, fields: &Fields) -> Result<View> {
    let inquiry = service.inquire_without_history(None, unit.0.clone(), fields.asked()?.check()?.drawn()).await?;
    let answer = inquiry.answer(&inquiry.served.describe(work)?, None)?;
    Ok(View {
        sentence: present::range("This project", answer.estimate, &answer.intervals, unit.unit()),
        plot: drawn(plots::spread(&answer, Measure::of(unit.unit())))?,
        answer,
    })
}
