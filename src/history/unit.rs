//! Units of working time.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::language::WORDS;

/// A day is 8 hours, a week 5 days, and a month 20 days, as trackers count them by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TimeUnit {
    Seconds,
    Minutes,
    Hours,
    Days,
    Weeks,
    Months,
    /// No heading or cell names these.
    Milliseconds,
}

impl TimeUnit {
    /// By a word, or by the last of several, as in `person-days`.
    pub fn named(name: &str) -> Option<Self> {
        let (word, units) = (name.rsplit([' ', '-', '_']).next()?.to_lowercase(), &WORDS.unit);
        let lists = [&units.seconds, &units.minutes, &units.hours, &units.days, &units.weeks, &units.months];
        lists.into_iter().zip(Self::VARIANTS).find_map(|(words, unit)| words.has(&word).then_some(*unit))
    }

    pub fn seconds(self) -> f64 {
        match self {
            Self::Milliseconds => 1e-3,
            Self::Seconds => 1.0,
            Self::Minutes => 60.0,
            Self::Hours => 3_600.0,
            Self::Days => 8.0 * Self::Hours.seconds(),
            Self::Weeks => 5.0 * Self::Days.seconds(),
            Self::Months => 20.0 * Self::Days.seconds(),
        }
    }
}
