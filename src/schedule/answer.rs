//! An answer about dates, as every interface gets it.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Unit;
use crate::history::Grouping;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Schedule {
    /// Forecasts run from the end of this day.
    pub as_of: NaiveDate,
    /// What `done` and a burn-up are counted in.
    pub unit: Unit,
    /// When all that was asked about is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finish: Option<Finish>,
    /// For each date that was asked about.
    pub by: Vec<ByDate>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<ReleaseFacts>,
    /// In the order asked, for `ids`, `open`, `plan` and `projects`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<ItemDates>,
    /// An answer for each of `releases`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub releases: Vec<Schedule>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub burn_up: Option<BurnUp>,
    pub warnings: Vec<DateWarning>,
}

/// A date is null if it is more than three years off, or never comes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Finish {
    /// The median.
    #[schema(required)]
    pub estimate: Option<NaiveDate>,
    pub intervals: Vec<DateRange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quantiles: Vec<DateQuantile>,
    /// Why a date is null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DateRange {
    #[schema(example = 0.8)]
    pub cl: f64,
    #[schema(required)]
    pub lower: Option<NaiveDate>,
    #[schema(required)]
    pub upper: Option<NaiveDate>,
}

impl DateRange {
    pub fn holds(&self, date: NaiveDate) -> bool {
        self.lower.is_some_and(|lower| lower <= date) && self.upper.is_none_or(|upper| date <= upper)
    }
}

/// The day by which it is done, with this probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DateQuantile {
    #[schema(example = 0.85)]
    pub p: f64,
    #[schema(required)]
    pub date: Option<NaiveDate>,
}

/// How things stand at the end of a day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ByDate {
    pub date: NaiveDate,
    /// That all that was asked about is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(example = 0.68)]
    pub probability: Option<f64>,
    /// For a release, this includes what is done already.
    pub done: Count,
    /// For a plan: the line above which work fits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fits: Option<Fits>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Count {
    /// The median.
    #[schema(example = 38)]
    pub estimate: u64,
    pub intervals: Vec<CountRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CountRange {
    #[schema(example = 0.8)]
    pub cl: f64,
    pub lower: u64,
    pub upper: u64,
}

/// The first so many items are done by the date, with this probability: the first `p`, or else the first `cl`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Fits {
    pub p: f64,
    pub items: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ItemDates {
    #[schema(example = "A-7", required)]
    pub id: Option<String>,
    pub finish: Finish,
    pub by: Vec<Odds>,
    /// For `ids` and `open`: the chance that it is done within three years.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ever: Option<f64>,
    /// Whether it has waited longer than most finished work did, and will probably never be done.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Odds {
    pub date: NaiveDate,
    #[schema(example = 0.93)]
    pub probability: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReleaseFacts {
    /// As the history spells it.
    #[schema(example = "4.2")]
    pub name: String,
    pub kind: Grouping,
    /// The share of it that the answer is about.
    pub share: f64,
    pub done: usize,
    pub open: usize,
    pub dropped: usize,
    /// The items that it will have finished in the end: with those yet to be added, and less those yet to be dropped.
    pub scope: Count,
    /// When nine tenths are done, if all of it was asked about and the team's last items come much later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nearly_all: Option<Finish>,
    /// Its part of the team's finishes, lately.
    pub part_of_pace: f64,
    /// How many past ones of its kind the forecast learned from.
    pub learned_from: usize,
}

/// What to plot: the work done so far, and a fan of what is to come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BurnUp {
    /// Up to `as_of`.
    pub past: Vec<PastPoint>,
    /// At the first `cl`. These go on from the last past point.
    pub future: Vec<FuturePoint>,
    /// How much is done on the day on which the work will probably be finished, if there is such a day.
    pub goal: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PastPoint {
    pub date: NaiveDate,
    /// The team's work counts from `as_of`, and so is below zero here.
    pub done: i64,
    /// A release's finished and open items together.
    pub scope: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FuturePoint {
    pub date: NaiveDate,
    pub lower: u64,
    pub estimate: u64,
    pub upper: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DateWarning {
    pub code: DateWarningCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateWarningCode {
    /// The history's day is weeks ago.
    StaleHistory,
    /// It has few weeks, or few finished items.
    ShortHistory,
    /// Nothing has been finished for unusually long.
    Idle,
    /// Some finished items have no usable date.
    Undated,
    /// It has no open items.
    FinishedOnly,
    /// There are few past releases to learn from, or no dates to show how they grew.
    FewReleases,
    NotStarted,
    AlreadyDone,
    /// An answer by `capacity` covers only the items that are listed.
    ListedWorkOnly,
}

impl DateWarningCode {
    pub fn saying(self, message: impl Into<String>) -> DateWarning {
        DateWarning { code: self, message: message.into() }
    }
}
