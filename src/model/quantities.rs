//! A project's cost and duration, from its effort.
//!
//! Each is learned from the past projects' features and their actual effort. A forecast mixes over what the effort may
//! turn out to be, so whatever is known of that, such as what is spent, carries over.

use std::sync::Arc;

use super::{Forecast, Model, Recipe, guessing};
use crate::history::{Column, Description, Effort, Kind, Project, Quantity, Recorded, Role, TrainingSet, Value};
use crate::methods::{Distribution, MIN_PROJECTS, Progress};
use crate::stats::logistic;

/// It is fitted while somebody waits, so it learns from the first so many projects that it is given.
const MAX_PROJECTS: usize = 500;
/// The efforts that are mixed over lie at these log odds, in quarters.
const STEPS: std::ops::RangeInclusive<i32> = -20..=26;
/// A method on raw effort may give a quantile of 0, or one with no bound.
const EFFORTS: (f64, f64) = (1e-30, 1e30);

pub struct QuantityModel {
    pub recorded: Recorded,
    /// The place of the history's target, which is a feature here.
    target: usize,
    model: Model,
}

/// Where a history has a quantity.
#[derive(Clone, Copy)]
enum Source {
    Column(usize),
    Dates { started: usize, finished: usize },
}

impl Source {
    fn of(quantity: Quantity, columns: &[Column]) -> Option<(Self, Recorded)> {
        let recorded = columns.iter().enumerate().find_map(|(place, column)| {
            let recorded = column.records.clone().filter(|recorded| recorded.quantity == quantity)?;
            Some((Self::Column(place), recorded))
        });
        recorded.or_else(|| {
            let (started, finished) = (Role::Started.among(columns)?, Role::Date.among(columns)?);
            let recorded = Recorded { quantity, unit: Some("calendar days".into()) };
            (quantity == Quantity::Duration).then_some((Self::Dates { started, finished }, recorded))
        })
    }

    fn read(self, values: &[Value]) -> Option<Effort> {
        Effort::new(match self {
            Self::Column(place) => values[place].number()?,
            Self::Dates { started, finished } => {
                values[finished].number()?.floor() - values[started].number()?.floor() + 1.0
            }
        })
    }
}

impl QuantityModel {
    /// Whether enough of the projects have the quantity.
    pub fn is_learnable(quantity: Quantity, TrainingSet { columns, projects }: &TrainingSet) -> bool {
        Source::of(quantity, columns).is_some_and(|(source, _)| {
            projects.iter().filter_map(|project| source.read(&project.values)).nth(MIN_PROJECTS - 1).is_some()
        })
    }

    /// The history has its latest projects first. Leaving out the `unknown` columns now spares a second fit.
    pub fn fit(quantity: Quantity, history: &TrainingSet, unknown: &[usize]) -> Option<Self> {
        let (source, recorded) =
            Source::of(quantity, &history.columns).filter(|_| Self::is_learnable(quantity, history))?;
        let (target, mut columns) = (history.column_with(Role::Target)?, history.columns.clone());
        for (place, column) in columns.iter_mut().enumerate() {
            column.proportional = false;
            // The estimate is of effort, and the actual effort says more.
            if column.role == Role::Estimate || column.kind == Kind::Text || unknown.contains(&place) {
                column.role = Role::Ignored;
            }
        }
        columns[target].role = Role::Feature;
        let projects = history.projects.iter().filter_map(|project| {
            let (amount, mut values) = (source.read(&project.values)?, project.values.clone());
            values[target] = Value::Number(project.effort.get());
            Some(Project { id: None, effort: amount, values })
        });
        let history = TrainingSet { columns, projects: projects.take(MAX_PROJECTS).collect() };
        let model = Model::fit_bare(&history, &Recipe::default(), Progress::default().whole()).ok()?;
        Some(Self { recorded, target, model })
    }

    /// `effort` is the project's at completion, and `like` has how its error goes with those of other projects.
    pub fn forecast(&self, project: &Description, effort: &dyn Distribution, like: &Forecast) -> Forecast {
        let mut given =
            Description { values: project.values.clone(), unknown: project.unknown.clone(), ..Description::default() };
        let parts = STEPS.map(|step| logistic(f64::from(step) / 4.0)).map(|probability| {
            given.values[self.target] = Value::Number(effort.quantile(probability).clamp(EFFORTS.0, EFFORTS.1));
            (self.model.forecast(&given).effort, probability * (1.0 - probability))
        });
        let amount = guessing::mixture(&parts.collect::<Vec<_>>());
        let (point, loadings) = (amount.median(), like.loadings.clone());
        Forecast { point, effort: Arc::new(amount), caveats: Vec::new(), spent: 0.0, loadings }
    }
}
