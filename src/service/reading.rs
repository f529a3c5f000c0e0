//! A first file, read but not yet stored.

use super::names;
use crate::error::Result;
use crate::history::{Project, TrainingSet, WorkItem};
use crate::import;
use crate::import::{Import, Options};
use crate::store::Details;

#[derive(Debug)]
pub struct Reading {
    pub name: String,
    pub details: Details,
    pub projects: Vec<Project>,
    /// The items that effort is not learned from.
    pub others: Vec<WorkItem>,
}

impl Reading {
    pub fn of(name: String, options: &Options, file: &[u8]) -> Result<Self> {
        options.unit.iter().try_for_each(|unit| names::check_line("unit", unit))?;
        let Import { history, unit, dialect, findings, .. } = import::read(file, options)?;
        let (history, others) = history.split();
        Ok(Self {
            name,
            details: Details { unit, columns: history.columns, dialect, findings, source: None },
            projects: history.projects,
            others,
        })
    }

    /// With its unit.
    pub fn into_history(self) -> (TrainingSet, Option<String>) {
        (TrainingSet { columns: self.details.columns, projects: self.projects }, self.details.unit)
    }
}
