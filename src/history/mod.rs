//! Finished work as data: projects, their columns and their values.

mod column;
mod guess;
mod profile;
mod unit;
mod value;

pub use column::{Column, Kind, Role};
pub use guess::Guess;
pub use profile::Profile;
pub use unit::TimeUnit;
pub use value::{Effort, Value, fold};

use serde::{Deserialize, Serialize};

/// One finished piece of work, whether a ticket or a whole project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: Option<String>,
    pub effort: Effort,
    /// One value for each column of the history. The id, the target and ignored columns hold none.
    pub values: Vec<Value>,
}

/// A team's finished work.
#[derive(Clone, Debug, PartialEq)]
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
}

/// What is known of a piece of work before it is done.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    /// One value for each column of the history. That of a guess is its middle.
    pub values: Vec<Value>,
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
