//! A first file, read but not yet stored.

use indexmap::IndexMap;

use super::belonging::folded_id;
use super::names;
use crate::error::{Code, Result};
use crate::history::{History, Role, TrainingSet, Value, WorkItem};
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

    /// Adds a timesheet, or else a list of the work in earlier timesheets, as adding that file to its dataset would.
    pub fn join(&mut self, file: &[u8], is_timesheet: bool) -> Result<()> {
        let Self { details, history, .. } = self;
        let mut import = import::read_more(file, history.columns.clone(), &Options::default(), &details.dialect)?;
        if is_timesheet && import.history.items.iter().all(|item| item.log.is_none()) {
            let cause = "`timesheet` needs a file with a row for each entry: its day, its time, and the id of its item";
            return Err(Code::InvalidValue.because(cause).in_parameter("timesheet"));
        }
        import.history.as_of = history.as_of;
        import::join(&mut import, history.items.clone())?;
        details.follow(&import);
        details.findings.join(import.findings);
        let mut joined: IndexMap<_, _> =
            import.history.items.into_iter().map(|item| (folded_id(&item), item)).collect();
        for item in &mut history.items {
            item.values.resize(details.columns.len(), Value::Missing);
            joined.swap_remove(&folded_id(item)).into_iter().for_each(|whole| *item = whole);
        }
        history.items.extend(joined.into_values());
        history.columns = import.history.columns;
        Ok(())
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
