//! Dates as people write them. The time of day is dropped: a spreadsheet may or may not keep it.

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Whether `03/04/2026` starts with its day or its month.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

/// Formats with `-` for any mark between the parts. `%B` takes a month's name, whole or short.
const UNAMBIGUOUS: [&str; 6] = ["%Y-%m-%d", "%d-%B-%Y", "%d-%B-%y", "%B-%d-%Y", "%A-%d-%B-%Y", "%A-%B-%d-%Y"];
const DAY_FIRST: [&str; 2] = ["%d-%m-%Y", "%d-%m-%y"];
const MONTH_FIRST: [&str; 2] = ["%m-%d-%Y", "%m-%d-%y"];
const YEARS: std::ops::RangeInclusive<i32> = 1900..=2200;

/// Days since 1970-01-01.
pub fn parse(text: &str, order: DateOrder) -> Option<f64> {
    if text.len() > 64 {
        return None;
    }
    let parts: Vec<_> = text.split(['-', '/', '.', ',', ' ']).filter(|part| !part.is_empty()).collect();
    // Nobody writes the month first with dots.
    let dotted =
        text.split(' ').next().is_some_and(|date| date.matches('.').count() >= 2 && !date.contains(['-', '/']));
    let numeric = if order == DateOrder::Dmy || dotted { DAY_FIRST } else { MONTH_FIRST };
    let text = parts.join("-");
    let date = UNAMBIGUOUS.iter().chain(&numeric).find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(&text, format).ok()?;
        let ends = rest.is_empty() || rest.starts_with(['-', 'T']) && rest.contains(':');
        (ends && YEARS.contains(&date.year())).then_some(date)
    })?;
    Some((date - NaiveDate::default()).num_days() as f64)
}

/// Reads a cell of a column that is known to hold dates, where a bare number can be one too:
/// a year, `20260304`, or a spreadsheet's serial number.
pub fn parse_declared(text: &str, order: DateOrder) -> Option<f64> {
    const SERIAL_OF_1970: f64 = 25_569.0;
    match text.parse::<f64>() {
        Ok(year @ 1900.0..=2200.0) => parse(&format!("{year}-01-01"), order),
        Ok(serial @ 20_000.0..=80_000.0) => Some(serial.floor() - SERIAL_OF_1970),
        Ok(_) => parse(&format!("{}-{}-{}", text.get(..4)?, text.get(4..6)?, text.get(6..)?), order),
        Err(_) => {
            parse(text, order).or_else(|| parse(&format!("{text}-01"), order).filter(|_| text.find('-') == Some(4)))
        }
    }
}

/// In either order.
pub fn is_date(text: &str) -> bool {
    [DateOrder::Dmy, DateOrder::Mdy].into_iter().any(|order| parse(text, order).is_some())
}

/// Whether the text could be a day from 1995 to 2050, as a spreadsheet counts them.
pub fn is_recent_serial(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(|serial| (34_700.0..55_000.0).contains(&serial))
}

#[cfg(test)]
mod tests {
    use super::DateOrder::{Dmy, Mdy};
    use super::*;
    use crate::history::calendar_day;

    fn read(text: &str, order: DateOrder) -> Option<String> {
        parse_declared(text, order).map(|day| calendar_day(day).to_string())
    }

    #[test]
    fn the_usual_spellings_give_one_day() {
        for text in [
            "2026-03-04",
            "2026/3/4",
            "2026-03-04T23:15:00.000+01:00",
            "2026-03-04 09:15",
            "04.03.2026",
            "4.3.26",
            "4 March 2026",
            "04/Mar/26 9:15 AM",
            "Mar 4, 2026",
            "Wednesday, March 4, 2026",
            "20260304",
            "46085",
        ] {
            assert_eq!(read(text, Mdy).as_deref(), Some("2026-03-04"), "{text}");
        }
    }

    #[test]
    fn slashes_follow_the_order() {
        assert_eq!(read("03/04/2026", Dmy).as_deref(), Some("2026-04-03"));
        assert_eq!(read("03/04/26", Mdy).as_deref(), Some("2026-03-04"));
        assert_eq!(read("13/04/2026", Mdy), None);
    }

    #[test]
    fn other_text_is_no_date() {
        for text in ["soon", "2026-02-30", "1.2.3.4", "2026-03-04 release", "12"] {
            assert_eq!(read(text, Dmy), None, "{text}");
        }
    }
}
