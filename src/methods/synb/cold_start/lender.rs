//! Another team's model, as a baseline for this team's projects.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::super::{Predictor, SynbModel};
use super::baseline::{Baseline, Source};
use crate::history::{Column, Description, Kind, Role, Value, fold, spell};

#[derive(Debug, Serialize, Deserialize)]
pub struct Lender {
    pub name: String,
    /// The lender's.
    columns: Vec<Column>,
    /// For each of those, the borrower's column that holds the same.
    places: Vec<Option<usize>>,
    /// How many of the borrower's units of effort one of its own is.
    unit: f64,
    lent: Lent,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Lent {
    /// On the shared columns, with and without the estimate. They hold figures of the lender's projects, but no ids or texts.
    Predictors([Arc<Predictor>; 2]),
    #[serde(skip)]
    Whole(Arc<SynbModel>),
}

/// Lenders are told apart by name.
impl PartialEq for Lender {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Lender {
    /// For a borrower with these columns. Estimates are matched by their role, and features by name. It may have to fit.
    pub fn new(name: String, model: &SynbModel, borrower: &[Column]) -> Self {
        let columns = model.columns();
        let place = |column: &Column| match column.role {
            Role::Estimate => Role::Estimate.among(borrower),
            Role::Feature => {
                borrower.iter().position(|own| own.role.predicts() && fold(&own.name) == fold(&column.name))
            }
            _ => None,
        };
        let places: Vec<_> = columns.iter().map(place).collect();
        let predictors = [true, false].map(|has_estimate| {
            let is_estimate = |column: usize| columns[column].role == Role::Estimate;
            model.predictor(&model.needed(|column| places[column].is_none() || !has_estimate && is_estimate(column)))
        });
        let targets = Role::Target.among(columns).zip(Role::Target.among(borrower));
        let unit = targets.map_or(1.0, |(own, theirs)| columns[own].in_units_of(&borrower[theirs]));
        Self { name, columns: columns.to_vec(), places, unit, lent: Lent::Predictors(predictors) }
    }

    /// For a borrower with no history, who asks in the lender's own terms. It cannot be stored.
    pub fn whole(name: String, model: Arc<SynbModel>) -> Self {
        let columns = model.columns().to_vec();
        Self { name, places: (0..columns.len()).map(Some).collect(), columns, unit: 1.0, lent: Lent::Whole(model) }
    }

    /// Whether it reads this column of the borrower's.
    pub fn reads(&self, column: usize) -> bool {
        self.places.contains(&Some(column))
    }

    pub(super) fn whole_model(&self) -> Option<&Arc<SynbModel>> {
        if let Lent::Whole(model) = &self.lent { Some(model) } else { None }
    }

    /// Of its baselines for work that has an estimate, or for other work.
    pub(super) fn source(&self, is_estimated: bool) -> Source {
        if is_estimated && Role::Estimate.among(&self.columns).is_some() {
            Source::AnchoredLender
        } else {
            Source::Lender
        }
    }

    /// Of a project in the `borrower`'s columns.
    pub(super) fn baseline(&self, borrower: &[Column], project: &Description) -> Baseline {
        let estimate = Column::team_estimate(borrower, &project.values);
        let (forecast, _) = match &self.lent {
            Lent::Whole(model) => model.predictor(&model.lacking(project)).forecast(project),
            Lent::Predictors(predictors) => {
                let values =
                    self.columns.iter().zip(&self.places).enumerate().map(|(position, (column, place))| {
                        match (column.role, *place) {
                            (Role::Estimate, _) => estimate.map(|estimate| {
                                Value::Number(estimate / self.unit / Column::effort_per_unit(&self.columns, position))
                            }),
                            (_, Some(place)) => translate(&project.values[place], &borrower[place], column),
                            (_, None) => None,
                        }
                    });
                let values = values.map(Option::unwrap_or_default).collect();
                predictors[usize::from(estimate.is_none())].forecast(&Description {
                    values,
                    days_open: project.days_open,
                    ..Description::default()
                })
            }
        };
        Baseline::of_forecast(&forecast, self.unit, estimate)
    }
}

/// A short history's column may have been read as another kind than the lender's was.
fn translate(value: &Value, from: &Column, to: &Column) -> Option<Value> {
    let text = Some(spell(from, value)).filter(|text| !text.is_empty())?;
    match to.kind {
        Kind::Number | Kind::Date => {
            Some(Value::Number(text.parse::<f64>().ok().filter(|number| number.is_finite())? * from.in_units_of(to)))
        }
        Kind::Ordinal => {
            Some(Value::Number((1 + to.levels.iter().position(|level| fold(level) == fold(&text))?) as f64))
        }
        Kind::Category | Kind::Text => Some(Value::Text(text.into())),
        Kind::Labels => Some(Value::Labels(text.split(';').map(Into::into).collect())),
    }
}
