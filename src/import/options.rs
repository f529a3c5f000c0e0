//! What a user says about a file. Each field is a parameter of the API, and the flag of the same name.

use std::path::PathBuf;

use chrono::NaiveDate;
use clap::Args;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::history::TimeUnit;
use crate::trackers::{Tracker, Vocabulary};
use crate::values::{DateOrder, Decimal};

/// The columns that have a role or a kind by request. The rest are decided from their names and cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams, Args)]
#[serde(default)]
#[into_params(parameter_in = Query)]
#[command(next_help_heading = "Reading a history", about = None, long_about = None)]
pub struct Options {
    /// The column of actual effort. By default, the only column whose name suggests effort
    #[arg(long, value_name = "COLUMN")]
    #[param(example = "effort")]
    pub target: Option<String>,
    /// What effort is counted in, such as hours. If the effort column's name gives another unit of time, the figures are converted
    #[arg(long)]
    #[param(example = "hours")]
    pub unit: Option<String>,
    /// Learn only when work is done, and no effort. That is so anyway if no column holds one
    #[arg(long, alias = "dates_only", conflicts_with = "target")]
    #[param(required = false)]
    pub dates_only: bool,
    /// The day that the file describes. By default, the latest on which something in it was raised, started or finished
    #[arg(long, alias = "as_of", value_name = "DATE")]
    pub as_of: Option<NaiveDate>,
    /// The column that identifies a project. Later uploads update projects by it
    #[arg(long, value_name = "COLUMN")]
    pub id: Option<String>,
    /// The column of when a project finished
    #[arg(long, value_name = "COLUMN")]
    pub date: Option<String>,
    /// The column of when a project was raised
    #[arg(long, value_name = "COLUMN")]
    pub created: Option<String>,
    /// The column of when work on a project began
    #[arg(long, value_name = "COLUMN")]
    pub started: Option<String>,
    /// The column of the team's own estimate, in the target's unit unless its name gives another
    #[arg(long, value_name = "COLUMN")]
    pub estimate: Option<String>,
    /// The column of the release that work belongs to
    #[arg(long, value_name = "COLUMN")]
    pub release: Option<String>,
    /// The column of items' sizes in points
    #[arg(long, value_name = "COLUMN")]
    pub points: Option<String>,
    /// In a timesheet, the column to add entries up by (repeatable). By default, the task or else the project. With `none`, each row is an item
    #[arg(id = "group_entries_by", long = "group-by", aliases = ["group_by", "group-entries-by"], value_name = "COLUMN")]
    pub group_by: Vec<String>,
    /// A timesheet whose entries are added to the file's items, by their ids (repeatable)
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub timesheet: Vec<PathBuf>,
    /// A column to use that would be left out (repeatable)
    #[arg(long, value_name = "COLUMN")]
    pub feature: Vec<String>,
    /// A column of codes that look like numbers (repeatable)
    #[arg(long, value_name = "COLUMN")]
    pub categorical: Vec<String>,
    /// A column of free text (repeatable)
    #[arg(long, value_name = "COLUMN")]
    pub text: Vec<String>,
    /// A column that holds sets of labels (repeatable)
    #[arg(long, value_name = "COLUMN")]
    pub labels: Vec<String>,
    /// A column to leave out (repeatable)
    #[arg(long, value_name = "COLUMN")]
    pub ignore: Vec<String>,
    #[serde(skip)]
    #[command(flatten)]
    pub dialect: Dialect,
}

impl Options {
    pub fn for_target(target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..Self::default() }
    }
}

/// How a file is written. A dataset keeps that of its first file, for what later files leave open.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoParams, ToSchema, Args)]
#[serde(default)]
#[into_params(parameter_in = Query)]
#[command(next_help_heading = "If the file is ambiguous", about = None, long_about = None)]
pub struct Dialect {
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The decimal mark
    #[arg(long)]
    pub decimal: Option<Decimal>,
    /// Whether dates start with the day or the month
    #[arg(long, value_name = "ORDER")]
    pub dates: Option<DateOrder>,
    /// The tracker that exported the file
    #[arg(long)]
    pub tracker: Option<Tracker>,
    /// The column that says which rows are finished: in words, by yes and no, or by a date that open work lacks
    #[arg(long, value_name = "COLUMN")]
    pub status: Option<String>,
    /// A status or resolution that means finished work (repeatable)
    #[arg(long, value_name = "NAME")]
    pub done: Vec<String>,
    /// A status that means work that is still open (repeatable)
    #[arg(long, value_name = "NAME")]
    pub open: Vec<String>,
    /// A status, resolution, label or other column's value that means dropped work (repeatable)
    #[arg(long, value_name = "NAME")]
    pub dropped: Vec<String>,
    /// How its timesheets are added up, if it has any.
    #[arg(skip)]
    #[param(ignore)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timesheet: Option<Timesheet>,
}

/// The columns that a timesheet was added up by. A later file that has them all is read in the same way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Timesheet {
    #[schema(example = json!(["Project", "Task"]))]
    pub group_by: Vec<String>,
    /// Whether it goes by the key in the last of those, such as `PAY-12` in `PAY-12 Refunds`.
    pub by_key: bool,
    /// The column that is added up.
    #[schema(example = "Hours")]
    pub amount: String,
    /// What a bare number in it stands for.
    pub bare_unit: Option<TimeUnit>,
    /// The column of the day worked.
    #[schema(example = "Date")]
    pub day: Option<String>,
    /// Whether each of a task's rows repeats its total, which then counts once.
    pub repeats_totals: bool,
    /// Whether it was joined to a list of work, whose items alone it gives time to.
    pub is_joined: bool,
}

impl Dialect {
    pub(super) fn words(&self, resolved_is_finished: bool) -> Vocabulary<'_> {
        Vocabulary { done: &self.done, open: &self.open, dropped: &self.dropped, resolved_is_finished }
    }

    /// The statuses whose meaning the user has given.
    pub(super) fn own_words(&self) -> impl Iterator<Item = &String> {
        self.done.iter().chain(&self.open).chain(&self.dropped)
    }

    /// This, with what it leaves open taken from another.
    pub(super) fn or(&self, other: &Self) -> Self {
        let unsaid = |name: &&String| !self.own_words().any(|own| own == *name);
        let joined =
            |own: &[String], others: &[String]| own.iter().chain(others.iter().filter(unsaid)).cloned().collect();
        Self {
            sheet: self.sheet.clone().or_else(|| other.sheet.clone()),
            decimal: self.decimal.or(other.decimal),
            dates: self.dates.or(other.dates),
            tracker: self.tracker.or(other.tracker),
            status: self.status.clone().or_else(|| other.status.clone()),
            done: joined(&self.done, &other.done),
            open: joined(&self.open, &other.open),
            dropped: joined(&self.dropped, &other.dropped),
            timesheet: other.timesheet.clone(),
        }
    }
}
