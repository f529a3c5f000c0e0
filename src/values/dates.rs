//! Dates as people write them. The time of day is dropped: a spreadsheet may or may not keep it.

use std::ops::{Range, RangeInclusive};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::language::{WORDS, is_weekday, month};

/// Whether `03/04/2026` starts with its day or its month.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

const YEARS: RangeInclusive<i32> = 1900..=2200;
const MAX_LENGTH: usize = 96;
/// Milliseconds since 1970, from 1995 to 2050.
const TIMESTAMPS: Range<f64> = 7.9e11..2.5e12;

#[derive(Clone, Copy)]
enum Part<'a> {
    /// With its digits, whose count tells a year from a day.
    Number(&'a str),
    Month(u32),
    Weekday,
}

/// Days since 1970-01-01.
pub fn parse(text: &str, order: DateOrder) -> Option<f64> {
    use Part::{Month, Number};
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| digits.len() <= 2);
    let parts = parts(text)?;
    let (year, month, day) = match *parts.get(usize::from(parts.len() == 4 && starts_with_weekday(text))..)? {
        [Number(year), Number(month), Number(day)] if year.len() == 4 => (year, number(month)?, day),
        [Number(year), Month(month), Number(day)] if year.len() == 4 || text.contains('年') => (year, month, day),
        [Number(day), Month(month), Number(year)] | [Month(month), Number(day), Number(year)] => (year, month, day),
        [Number(day), Number(month), Number(year)] if order == DateOrder::Dmy || is_dotted(text) => {
            (year, number(month)?, day)
        }
        [Number(month), Number(day), Number(year)] => (year, number(month)?, day),
        _ => return None,
    };
    let year = match (year.len(), year.parse::<i32>().ok()?) {
        (2, year @ ..70) => 2000 + year,
        (2, year) => 1900 + year,
        (_, year) => year,
    };
    let date = NaiveDate::from_ymd_opt(year, month, number(day)?).filter(|_| YEARS.contains(&year))?;
    Some((date - NaiveDate::default()).num_days() as f64)
}

/// Up to the time of day. There are none if the text holds anything that a date would not.
fn parts(text: &str) -> Option<Vec<Part<'_>>> {
    let (mut rest, mut parts) = (Some(text).filter(|text| text.len() <= MAX_LENGTH)?, Vec::with_capacity(4));
    loop {
        let ends_with_year = matches!(parts[..], [Part::Month(_), _, Part::Number(year)] if year.len() == 4);
        if parts.len() >= 3 && rest.contains(':') && (parts.len() > 3 || ends_with_year || !starts_with_weekday(text)) {
            return Some(parts);
        }
        rest = rest.trim_start_matches(['-', '/', '.', ',', ' ', '\u{a0}', '\u{202f}']);
        // Japanese puts the weekday last, in brackets.
        let first = rest.chars().next().filter(|first| !['(', '（'].contains(first) || rest.chars().count() > 3);
        let Some(first) = first else { return Some(parts) };
        let is_alike = |mark: char| if first.is_ascii_digit() { mark.is_ascii_digit() } else { mark.is_alphabetic() };
        let (run, after) = rest.split_at(rest.find(|mark| !is_alike(mark)).unwrap_or(rest.len()));
        rest = after;
        match after.strip_prefix('月') {
            _ if run.is_empty() => return None,
            _ if after.starts_with(':') => return first.is_ascii_digit().then_some(parts),
            Some(after) => {
                parts.push(Part::Month(run.parse().ok()?));
                rest = after;
            }
            None if first.is_ascii_digit() => parts.push(Part::Number(run)),
            None if run == "T" || WORDS.cell.in_dates.has(&run.to_lowercase()) => {}
            None => parts.push(month(run).map(Part::Month).or_else(|| is_weekday(run).then_some(Part::Weekday))?),
        }
    }
}

/// `mar` is a Tuesday in French and Spanish, so this may be a month all the same.
fn starts_with_weekday(text: &str) -> bool {
    text.split(|mark: char| !mark.is_alphabetic()).next().is_some_and(|word| !word.is_empty() && is_weekday(word))
}

/// Nobody writes the month first with dots.
fn is_dotted(text: &str) -> bool {
    text.split(' ').any(|date| date.matches('.').count() >= 2 && !date.contains(['-', '/', ':'])) && !text.contains('/')
}

/// Reads a cell of a column that is known to hold dates, where a bare number can be one too:
/// a year, `20260304`, a spreadsheet's serial number, or milliseconds since 1970.
pub fn parse_declared(text: &str, order: DateOrder) -> Option<f64> {
    const SERIAL_OF_1970: f64 = 25_569.0;
    match text.parse::<f64>() {
        Ok(year @ 1900.0..=2200.0) => parse(&format!("{year}-01-01"), order),
        Ok(serial @ 20_000.0..=80_000.0) => Some(serial.floor() - SERIAL_OF_1970),
        Ok(milliseconds) if TIMESTAMPS.contains(&milliseconds) => Some((milliseconds / 86_400_000.0).floor()),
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

/// Whether the text could be a day from 1995 to 2050, as a spreadsheet or a program counts them.
pub fn is_recent_serial(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(|serial| (34_700.0..55_000.0).contains(&serial) || TIMESTAMPS.contains(&serial))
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
            "1772615700000",
            "Wed Mar 04 2026 08:53:33 GMT+0000 (GMT)",
            "Wednesday, March 4th 2026, 9:00:00 am +00:00",
            "Wed 3/4/26",
            "04/Mär/26 9:15 AM",
            "04/Mrz/26 09:15",
            "Mi 04.03.26",
            "4. März 2026",
            "04/mars/26 9:15 AM",
            "4 de marzo de 2026",
            "04/mrt./26 9:15 a.m.",
            "4 marca 2026",
            "4 марта 2026 г.",
            "2026年3月4日",
            "2026/3/4(水)",
            "2026-03-04 Wed @ 09:00",
            "Mar 4, 2026 @ 9:15 AM",
            "04/3月/26 9:15 午前",
            "04/三月/26 下午3:10",
        ] {
            assert_eq!(read(text, Mdy).as_deref(), Some("2026-03-04"), "{text}");
        }
    }

    #[test]
    fn slashes_follow_the_order() {
        assert_eq!(read("03/04/2026", Dmy).as_deref(), Some("2026-04-03"));
        assert_eq!(read("03/04/26", Mdy).as_deref(), Some("2026-03-04"));
        assert_eq!(read("13/04/2026", Mdy), None);
        assert_eq!(read("mar. 03/02/26", Dmy).as_deref(), Some("2026-02-03"));
    }

    #[test]
    fn other_text_is_no_date() {
        for text in ["soon", "2026-02-30", "1.2.3.4", "2026-03-04 release", "12", "1.2.3", "4 jui 2026", "1:30", "May"]
        {
            assert_eq!(read(text, Dmy), None, "{text}");
        }
    }
}
