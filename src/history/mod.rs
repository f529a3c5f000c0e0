//! Finished work as data: projects, their columns and their values.

mod column;
mod day;
mod guess;
mod profile;
mod repeats;
mod unit;
mod value;

pub use column::{Column, Kind, Role};
pub use day::{day_of, today};
pub use guess::Guess;
pub use profile::Profile;
pub use repeats::already_stored;
pub use unit::TimeUnit;
pub use value::{Effort, Value, fold};

use serde::{Deserialize, Serialize};

use crate::stats::splits::Split;

/// One finished piece of work, whether a ticket or a whole project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: Option<String>,
    pub effort: Effort,
    /// One value for each column of the history. The id, the target and ignored columns hold none.
    pub values: Vec<Value>,
}

/// A team's finished work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub columns: Vec<Column>,
    pub projects: Vec<Project>,
}

impl History {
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

/// What is known of a piece of work before it is done.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    /// One value for each column of the history. That of a guess is its middle.
    pub values: Vec<Value>,
    /// The columns that nothing was said of, in order. Any other missing value is blank, as a cell of the history may be.
    pub unknown: Vec<usize>,
    pub guesses: Vec<Guess>,
    /// How many days the work has stayed open so far.
    pub days_open: Option<f64>,
    /// The effort that it has used so far.
    pub spent: f64,
}

impl From<&Project> for Description {
    fn from(project: &Project) -> Self {
        Self { values: project.values.clone(), ..Self::default() }
    }
}
