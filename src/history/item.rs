//! The one model of work. Files and trackers both yield histories of work items.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Column, Effort, Project, Role, TrainingSet, Value, calendar_day};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = ProjectState)]
pub enum State {
    Finished,
    Open,
    Dropped,
}

/// A piece of work, whether a ticket or a whole project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkItem {
    pub id: Option<String>,
    pub state: State,
    /// What it took or, if it is not finished, what it has used. There is none if nothing was logged.
    pub effort: Option<Effort>,
    /// One for each column of the history, its dates included. The id, the target and ignored columns hold none.
    pub values: Vec<Value>,
    /// Then they carry its work, and it is not part of a backlog.
    pub has_open_children: bool,
}

/// The days of an item's life, as far as they are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    pub raised: Option<NaiveDate>,
    pub started: Option<NaiveDate>,
    pub finished: Option<NaiveDate>,
}

/// A team's work: finished, open and dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    pub columns: Vec<Column>,
    pub items: Vec<WorkItem>,
}

impl WorkItem {
    pub fn days(&self, columns: &[Column]) -> Days {
        let day = |role: Role| self.values.get(role.among(columns)?)?.number().map(calendar_day);
        Days { raised: day(Role::Created), started: day(Role::Started), finished: day(Role::Date) }
    }

    pub fn spent(&self) -> f64 {
        self.effort.map_or(0.0, Effort::get)
    }

    /// Whether it belongs in a backlog.
    pub fn is_to_do(&self) -> bool {
        self.state == State::Open && !self.has_open_children
    }

    /// Gives the item back unless it is finished and has an effort.
    pub fn into_project(self) -> Result<Project, Self> {
        match self {
            Self { id, state: State::Finished, effort: Some(effort), values, .. } => Ok(Project { id, effort, values }),
            other => Err(other),
        }
    }
}

impl From<Project> for WorkItem {
    fn from(Project { id, effort, values }: Project) -> Self {
        Self { id, state: State::Finished, effort: Some(effort), values, has_open_children: false }
    }
}

impl History {
    /// What effort is learned from, and all the other items.
    pub fn split(self) -> (TrainingSet, Vec<WorkItem>) {
        let mut others = Vec::new();
        let projects =
            self.items.into_iter().filter_map(|item| item.into_project().map_err(|item| others.push(item)).ok());
        (TrainingSet { columns: self.columns, projects: projects.collect() }, others)
    }

    pub fn training_set(&self) -> TrainingSet {
        self.clone().split().0
    }
}
