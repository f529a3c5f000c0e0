//! Answering with no history, and borrowing another team's model.

use std::sync::Arc;

use uuid::Uuid;

use super::{Inquiry, ModelName, Question, Served, Service, blocking, names};
use crate::error::{Code, Error, Result};
use crate::history::{Column, Description, EstimatePoint, TimeUnit, excerpt, fold};
use crate::import::Dialect;
use crate::methods::{MIN_PROJECTS, MethodName};
use crate::model::{Method, Model, Report};
use crate::store::Dataset;

/// What replies call the model that has no history.
const NO_HISTORY: &str = "no-history";
const MAX_LENDERS: u32 = 200;
/// Past this many projects, a borrowed model counts for too little to be offered.
const MAX_BORROWER_ROWS: usize = 300;

impl Served {
    /// It goes by how estimates turn out in public histories.
    pub fn without_history(unit: Option<String>) -> Result<Self> {
        unit.iter().try_for_each(|unit| names::check_line("unit", unit))?;
        let name = ModelName { id: Uuid::nil(), name: NO_HISTORY.into(), version: 1, method: MethodName::SynbRvm };
        let model = Model::without_history(unit.as_deref().and_then(TimeUnit::named));
        Ok(Self::new(name, (unit, Dialect::default()), model, Report::default(), (Uuid::nil(), 1)))
    }

    /// Refuses a project that a model with no history has nothing to go by for.
    pub(super) fn check_basis(&self, Description { values, .. }: &Description) -> Result<()> {
        if !Column::are_of_no_history(self.columns()) {
            return Ok(());
        }
        let of_point =
            |point| values[self.columns().iter().position(|own| own.estimate_point == Some(point))?].number();
        let points: Vec<_> = EstimatePoint::NAMED.iter().filter_map(|(_, point)| of_point(*point)).collect();
        match Column::team_estimate(self.columns(), values) {
            _ if !points.is_sorted() || points.iter().any(|point| *point < 0.0) => Err(Code::InvalidValue
                .because("`optimistic`, `likely` and `pessimistic` must be zero or more, and rise in that order")),
            None => Err(Code::InvalidValue
                .because("with no history, your own estimate is needed: give `estimate`, or `optimistic`, `likely` and `pessimistic`")),
            Some(_) => Ok(()),
        }
    }
}

impl Service {
    /// For a team that has finished nothing. It borrows the `model`, if one is named.
    pub async fn inquire_without_history(
        &self,
        model: Option<&str>,
        unit: Option<String>,
        question: Question,
    ) -> Result<Inquiry> {
        let served = match model {
            None => Served::without_history(unit)?,
            Some(reference) => {
                let lender = self.served(Some(reference)).await?;
                // The question's own figures are read in the lender's unit, so none is converted here.
                if lender.unit.as_ref().zip(unit.as_ref()).is_some_and(|(theirs, own)| fold(theirs) != fold(own)) {
                    return Err(other_unit(&lender, unit.as_deref()));
                }
                let model = lender.model.for_another_team(&lender.name.name).map_err(unanswerable)?;
                let reading = (lender.unit.clone().or(unit), lender.dialect.clone());
                Served::new(lender.name.clone(), reading, model, Report::default(), (Uuid::nil(), 1))
            }
        };
        Inquiry::without_history(served.into(), question)
    }

    /// The model that the method borrows, if it does. It must be one that the dataset can use.
    pub(super) async fn lender(&self, method: &Method, dataset: &Dataset) -> Result<Option<Arc<Served>>> {
        let Some(reference) = method.prior() else { return Ok(None) };
        let lender = self.served(Some(reference)).await.map_err(|error| error.at("`prior`"))?;
        lender.model.lendable(&lender.name.name).map_err(unanswerable)?;
        match dataset.details.0.unit.as_deref() {
            _ if lender.source.0 == dataset.id => Err(Code::InvalidValue
                .because("`prior` names a model of this same history, which would count twice; name another team's")
                .in_parameter("prior")),
            unit if !units_agree(lender.unit.as_deref(), unit) => Err(other_unit(&lender, unit)),
            _ => Ok(Some(lender)),
        }
    }

    /// The names of the models that a history of so many rows would gain by. Those of its `own` dataset are left out.
    pub async fn lenders(&self, rows: usize, unit: Option<&str>, own: Option<Uuid>) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if rows > MAX_BORROWER_ROWS {
            return Ok(names);
        }
        for model in self.named_models(MAX_LENDERS).await? {
            let is_fit = |report: &Report| report.no_effort.is_none() && report.rows >= MIN_PROJECTS.max(rows);
            let is_default = model.recipe.0.method.name() == MethodName::SynbRvm;
            let units_agree = units_agree(model.unit.as_deref(), unit);
            if is_default
                && units_agree
                && Some(model.dataset_id) != own
                && model.report()?.as_ref().is_some_and(is_fit)
            {
                names.push(model.name);
            }
        }
        Ok(names)
    }

    /// The method, with the model that it borrows for this dataset at hand.
    pub(super) async fn with_lender(&self, method: Method, dataset: Uuid) -> Result<Method> {
        if method.prior().is_none() {
            return Ok(method);
        }
        let borrower = self.dataset(&dataset.to_string()).await?;
        let Some(lender) = self.lender(&method, &borrower).await? else { return Ok(method) };
        blocking(move || {
            Ok(method
                .borrowing(lender.model.lend(&lender.name.name, &borrower.details.0.columns).map_err(unanswerable)?))
        })
        .await
    }
}

impl Inquiry {
    pub fn without_history(served: Arc<Served>, question: Question) -> Result<Self> {
        if question.looks_back() {
            return Err(Code::Unanswerable.because("`why`, `similar` and `also` need a history of the team's own"));
        }
        Ok(Self { served, precedents: None, question })
    }
}

fn unanswerable(why: impl ToString) -> Error {
    Code::Unanswerable.because(why.to_string())
}

/// Units of time are converted, and one that is not known is taken to be the other.
fn units_agree(first: Option<&str>, second: Option<&str>) -> bool {
    let agree =
        |(first, second)| fold(first) == fold(second) || TimeUnit::named(first).and(TimeUnit::named(second)).is_some();
    first.zip(second).is_none_or(agree)
}

fn other_unit(lender: &Served, unit: Option<&str>) -> Error {
    let [theirs, own] = [lender.unit.as_deref(), unit].map(|unit| excerpt(unit.unwrap_or_default()));
    let name = &lender.name.name;
    Code::InvalidValue
        .because(format!("`{name}` counts in `{theirs}`, so it cannot be borrowed for figures in `{own}`"))
}
