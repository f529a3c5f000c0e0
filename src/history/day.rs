//! Calendar days. The dates in a team's files are local ones, so a moment falls on its day in the machine's time zone.

use chrono::{DateTime, Local, NaiveDate, TimeDelta, Utc};

pub fn day_of(moment: DateTime<Utc>) -> NaiveDate {
    moment.with_timezone(&Local).date_naive()
}

pub fn today() -> NaiveDate {
    day_of(Utc::now())
}

/// The date that a stored day number stands for.
pub fn calendar_day(day: f64) -> NaiveDate {
    NaiveDate::default() + TimeDelta::days(day as i64)
}
