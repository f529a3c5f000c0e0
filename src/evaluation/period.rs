//! The calendar periods that results are grouped by.

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Month,
    Quarter,
    Year,
}

impl Period {
    /// Months for up to a year, and quarters for up to four.
    pub(super) fn suiting(days: i64) -> Self {
        match days {
            ..366 => Self::Month,
            366..1_461 => Self::Quarter,
            _ => Self::Year,
        }
    }

    pub(super) fn months(self) -> f64 {
        match self {
            Self::Month => 1.0,
            Self::Quarter => 3.0,
            Self::Year => 12.0,
        }
    }

    pub(super) fn name(self, day: NaiveDate) -> String {
        match self {
            Self::Month => format!("{}-{:02}", day.year(), day.month()),
            Self::Quarter => format!("{}-Q{}", day.year(), day.quarter()),
            Self::Year => day.year().to_string(),
        }
    }
}
