//! A first file, read but not yet stored.

use super::names;
use crate::error::Result;
use crate::history::{History, Role, TrainingSet, WorkItem};
use crate::import;
use crate::import::{Import, Options};
use crate::store::Details;

#[derive(Debug)]
pub struct Reading {
    pub name: String,
    pub details: Details,
    pub history: History,
}

impl Reading {
    pub fn of(name: String, options: &Options, file: &[u8]) -> Result<Self> {
        options.unit.iter().try_for_each(|unit| names::check_line("unit", unit))?;
        let Import { history, unit, dialect, findings, .. } = import::read(file, options)?;
        let details =
            Details { unit, columns: history.columns.clone(), dialect, findings, source: None, as_of: history.as_of };
        Ok(Self { name, details, history })
    }

    /// With its unit.
    pub fn into_history(self) -> (TrainingSet, Option<String>) {
        (self.history.training_set(), self.details.unit)
    }
}

/// The items whose effort a track record may still be waiting for.
pub(super) fn without_actuals(history: &History) -> Vec<&WorkItem> {
    let has_effort = Role::Target.among(&history.columns).is_some();
    history.items.iter().filter(|item| has_effort && item.actual().is_none()).collect()
}
