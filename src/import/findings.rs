//! What a reader noticed, and its account of the rows that it left out.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::trackers::{Progress, Standing, UNFINISHED, UNLOGGED};

const MAX_LISTED: usize = 10_000;
const LARGEST_NAMED: usize = 3;
pub(super) const NO_EFFORT: &str =
    "No column shows logged effort, so this history says when work will be done, and not what it will take.";
const UNLOGGED_RISK: &str = "The model learns from the rest, which may not be like them.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Findings {
    /// The rows that were left out: the first 10,000 of them.
    pub skipped: Vec<Skipped>,
    /// How many rows were left out.
    pub skipped_count: usize,
    /// The same rows, by reason.
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
}

/// A row that was left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Skipped {
    /// As a spreadsheet numbers it. In JSON, the project's place in the list, from 1.
    #[schema(example = 14)]
    pub row: usize,
    #[schema(example = "effort is empty")]
    pub reason: String,
}

/// The rows that were left out for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    #[schema(example = "it was dropped as Won't Fix")]
    pub reason: String,
    #[schema(example = 2)]
    pub rows: usize,
    /// The effort that they hold, in the dataset's unit.
    #[schema(example = 36.5)]
    pub effort: f64,
    /// The three with most effort.
    pub largest: Vec<Named>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Named {
    pub row: usize,
    /// Its id, or else its first words.
    #[schema(example = "PAY-112")]
    pub id: Option<String>,
    pub effort: f64,
}

/// Why a row is left out.
#[derive(Clone, Debug)]
pub struct Reason {
    /// The same for all such rows.
    pub general: String,
    pub particular: Option<String>,
}

impl<T: Into<String>> From<T> for Reason {
    fn from(general: T) -> Self {
        Self { general: general.into(), particular: None }
    }
}

impl Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.particular.as_ref().unwrap_or(&self.general))
    }
}

impl Reason {
    pub fn namely(self, particular: String) -> Self {
        Self { particular: Some(particular), ..self }
    }
}

impl Findings {
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Finished work whose time is not all logged makes a model too hopeful.
    pub fn warn_of_unlogged<'a>(&mut self, items: impl Iterator<Item = &'a Progress> + Clone) {
        let finished = items.filter(|item| item.standing == Standing::Finished);
        let (unlogged, finished) = (finished.clone().filter(|item| !item.is_project()).count(), finished.count());
        if unlogged > 0 {
            let share = (100.0 * unlogged as f64 / finished as f64).round();
            self.warn(format!(
                "{unlogged} of the {finished} finished items ({share}%) have no logged time. {UNLOGGED_RISK}"
            ));
        }
    }

    /// With those of a timesheet that gives the file's items their time.
    pub fn join(&mut self, of_timesheet: Self) {
        self.forget_unlogged();
        self.warnings.retain(|warning| !warning.starts_with(NO_EFFORT));
        self.warnings.extend(of_timesheet.warnings);
        self.left_out.extend(of_timesheet.left_out);
    }

    /// For a file whose items have their time in timesheets.
    pub(super) fn forget_unlogged(&mut self) {
        self.forget(UNLOGGED);
        self.warnings.retain(|warning| !warning.ends_with(UNLOGGED_RISK));
    }

    /// For a timesheet whose items get their states once it is joined to what is stored.
    pub(super) fn forget_unfinished(&mut self) {
        self.forget(UNFINISHED);
    }

    fn forget(&mut self, reason: &str) {
        self.skipped_count -=
            self.left_out.extract_if(.., |group| group.reason == reason).map(|group| group.rows).sum::<usize>();
        self.skipped.retain(|skipped| skipped.reason != reason);
    }

    /// A row that has no effort is given 0.
    pub fn skip(&mut self, row: Named, Reason { general, particular }: Reason) {
        self.skipped_count += 1;
        if self.skipped.len() < MAX_LISTED {
            self.skipped.push(Skipped { row: row.row, reason: particular.unwrap_or_else(|| general.clone()) });
        }
        let place = self.left_out.iter().position(|group| group.reason == general).unwrap_or_else(|| {
            self.left_out.push(LeftOut { reason: general, rows: 0, effort: 0.0, largest: Vec::new() });
            self.left_out.len() - 1
        });
        let group = &mut self.left_out[place];
        group.rows += 1;
        group.effort += row.effort;
        group.largest.insert(group.largest.partition_point(|other| other.effort >= row.effort), row);
        group.largest.truncate(LARGEST_NAMED);
    }
}

pub fn too_wide() -> Reason {
    "it has more cells than the header; quote any text that holds the separator".into()
}

pub fn a_total() -> Reason {
    "it is a total of other rows".into()
}

pub fn only_units() -> Reason {
    "it only gives the columns' units".into()
}
