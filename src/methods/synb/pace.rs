//! Histories in which effort is in proportion to one column, as a sprint's is to its points.
//!
//! A team's capacity hardly changes from sprint to sprint, so a regression would find that more points
//! take no more effort. What the sprints show is the effort of one point, and that is what is learned.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::history::{Effort, Role, TrainingSet, Value};
use crate::stats::summary::{quantile, sorted};

#[derive(Debug, Serialize, Deserialize)]
pub struct Pace {
    column: usize,
    /// Stands in where the amount is missing or zero.
    usual: f64,
}

impl Pace {
    /// With the history to learn: that of the effort for each unit of the column, if it has such a column.
    pub fn of(history: &TrainingSet) -> (Option<Self>, Cow<'_, TrainingSet>) {
        let Some(column) =
            history.columns.iter().position(|column| column.proportional && column.role == Role::Feature)
        else {
            return (None, Cow::Borrowed(history));
        };
        let amounts = sorted(history.values(column).filter_map(Value::number).filter(|amount| *amount > 0.0));
        let pace = Self { column, usual: if amounts.is_empty() { 1.0 } else { quantile(&amounts, 0.5) } };
        let mut rates = history.clone();
        rates.columns[column].role = Role::Ignored;
        for project in &mut rates.projects {
            project.effort = Effort::new(project.effort.get() / pace.amount(&project.values)).unwrap_or(project.effort);
        }
        (Some(pace), Cow::Owned(rates))
    }

    pub fn amount(&self, values: &[Value]) -> f64 {
        values[self.column].number().filter(|amount| *amount > 0.0).unwrap_or(self.usual)
    }
}
