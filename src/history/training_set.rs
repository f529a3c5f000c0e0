//! The part of a history that effort is learned from: its finished items that have an effort.

use serde::{Deserialize, Serialize};

use super::{Column, Effort, Role, Value};
use crate::stats::splits::Split;

/// A finished item that has an effort, whether a ticket or a whole project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: Option<String>,
    pub effort: Effort,
    /// One value for each column of the history. The id, the target and ignored columns hold none.
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainingSet {
    pub columns: Vec<Column>,
    pub projects: Vec<Project>,
}

impl TrainingSet {
    /// The position of the one column with this role.
    pub fn column_with(&self, role: Role) -> Option<usize> {
        role.among(&self.columns)
    }

    /// The projects at those rows, in that order.
    pub fn subset(&self, rows: &[usize]) -> Self {
        Self { columns: self.columns.clone(), projects: rows.iter().map(|&row| self.projects[row].clone()).collect() }
    }

    /// One column's values, top to bottom.
    pub fn values(&self, column: usize) -> impl Iterator<Item = &Value> + Clone {
        self.projects.iter().map(move |project| &project.values[column])
    }

    /// Each of the last five tenths, to be forecast from all that finished before it. There are none without dates.
    /// A project with no date might be from the future, and so might one of the same day, so neither is learned from.
    pub fn splits_in_time_order(&self) -> Vec<Split> {
        let days = self.column_with(Role::Date).into_iter().flat_map(|date| self.values(date));
        let mut dated: Vec<_> = days.enumerate().filter_map(|(row, day)| Some((day.number()?, row))).collect();
        dated.sort_by(|a, b| a.0.total_cmp(&b.0));
        let rows = |dated: &[(f64, usize)]| dated.iter().map(|(_, row)| *row).collect();
        let tenths = (5..10).map(|tenth| &dated[dated.len() * tenth / 10..dated.len() * (tenth + 1) / 10]);
        let split = |test: &[(f64, usize)]| Split {
            run: 0,
            train: rows(&dated[..dated.partition_point(|(day, _)| *day < test[0].0)]),
            test: rows(test),
        };
        tenths.filter(|test| !test.is_empty()).map(split).collect()
    }

    /// Whether the projects at those rows took different efforts.
    pub fn efforts_differ(&self, rows: &[usize]) -> bool {
        rows.iter().any(|&row| self.projects[row].effort != self.projects[rows[0]].effort)
    }
}
