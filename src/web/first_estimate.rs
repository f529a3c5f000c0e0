//! An estimate for a team that has finished nothing yet.

use askama::Template;

use super::features::PREFIX;
use super::fields::Fields;
use super::page::{Page, drawn, render_with};
use crate::error::Result;
use crate::import::Work;
use crate::present::{self, Answer, Measure, advice, amount, percent, plots};
use crate::service::{Caller, Inquiry, Served};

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

pub async fn show(viewer: Caller, fields: Fields) -> Page {
    let features: Vec<_> = fields.under(PREFIX).map(|(name, value)| (name.into(), value.into())).collect();
    let (work, unit) = (Work { features, ..Work::default() }, Unit(fields.get("unit").map(Into::into)));
    let view = (!work.features.is_empty()).then(|| view(&work, &unit, &fields));
    let page = FirstEstimate { viewer: Some(viewer), fields, model: unit, view };
    render_with(page.view.as_ref().and_then(|view| view.as_ref().err()), &page)
}

fn view(work: &Work, unit: &Unit, fields: &Fields) -> Result<View> {
    let inquiry = Inquiry::without_history(
        Served::without_history(unit.0.clone(), None)?.into(),
        fields.asked()?.check()?.drawn(),
    )?;
    let answer = inquiry.answer(&inquiry.served.describe(work)?, None)?;
    Ok(View {
        sentence: present::range("This project", answer.estimate, &answer.intervals, unit.unit()),
        plot: drawn(plots::spread(&answer, Measure::of(unit.unit())))?,
        answer,
    })
}
