//! The entries of a timesheet, as an item keeps them so that a later timesheet counts none twice.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::Effort;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeLog {
    /// In `Entry::order`.
    pub entries: Vec<Entry>,
    pub ending: Ending,
    /// Whether each entry gives the time so far, and not that of its own day.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_running_total: bool,
    /// The time that a tracker has for the item too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tracked: Option<Effort>,
}

/// What says whether an item has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Only that nobody has worked on it for a while.
    Inactivity,
    /// The timesheet itself.
    Timesheet,
    /// A list of the work, such as a tracker's export, which also has the last word on its values.
    Tracker,
}

/// It is stored as a list, since a history may have a million.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(Option<i32>, u32, f64)", into = "(Option<i32>, u32, f64)")]
pub struct Entry {
    /// Since 1970-01-01. A sheet with a row for each person has none.
    pub day: Option<i32>,
    /// A hash of the name, or 0 if there is none.
    pub person: u32,
    /// In the history's unit.
    pub effort: f64,
}

impl Entry {
    pub fn order(&self, other: &Self) -> Ordering {
        (self.day, self.person).cmp(&(other.day, other.person)).then(self.effort.total_cmp(&other.effort))
    }
}

impl From<(Option<i32>, u32, f64)> for Entry {
    fn from((day, person, effort): (Option<i32>, u32, f64)) -> Self {
        Self { day, person, effort }
    }
}

impl From<Entry> for (Option<i32>, u32, f64) {
    fn from(Entry { day, person, effort }: Entry) -> Self {
        (day, person, effort)
    }
}

impl TimeLog {
    pub fn total(&self) -> f64 {
        let efforts = self.entries.iter().map(|entry| entry.effort);
        if self.is_running_total { efforts.fold(0.0, f64::max) } else { efforts.sum() }
    }

    pub fn days(&self) -> impl DoubleEndedIterator<Item = i32> + Clone {
        self.entries.iter().filter_map(|entry| entry.day)
    }

    pub fn first_day(&self) -> Option<i32> {
        self.days().next()
    }

    pub fn last_day(&self) -> Option<i32> {
        self.days().next_back()
    }
}
