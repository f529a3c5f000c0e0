//! Calendar days. The dates in a team's files are local ones, so a moment falls on its day in the machine's time zone.

use chrono::{DateTime, Local, NaiveDate, Utc};

pub fn day_of(moment: DateTime<Utc>) -> NaiveDate {
    moment.with_timezone(&Local).date_naive()
}

pub fn today() -> NaiveDate {
    day_of(Utc::now())
}
