//! Lengths of time: `1h 30m`, `1.5 hours`, `1:30` and `PT1H30M`.

use chrono::{NaiveTime, Timelike};

use super::{Decimal, numbers};
use crate::history::TimeUnit;

pub fn seconds(text: &str, decimal: Decimal) -> Option<f64> {
    if text.len() > 64 {
        return None;
    }
    if text.contains(':') {
        return on_a_clock(text);
    }
    // Microsoft Project marks a guess so: `2 days?`.
    let mut rest = text.strip_prefix("PT").unwrap_or(text).trim_end_matches('?');
    let (mut seconds, mut last) = (0.0, None);
    while !rest.is_empty() {
        let (amount, after) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let (unit, after) = after.split_at(after.find(|mark: char| !mark.is_alphabetic()).unwrap_or(after.len()));
        // `1h30` leaves its minutes unnamed.
        let unit =
            if unit.is_empty() && last == Some(TimeUnit::Hours) { TimeUnit::Minutes } else { TimeUnit::named(unit)? };
        let amount = amount.trim();
        seconds += unit.seconds()
            * numbers::parse(amount, decimal).filter(|_| amount.starts_with(|mark: char| mark.is_ascii_digit()))?;
        (rest, last) = (after.trim_start_matches([' ', ',', '.']), Some(unit));
    }
    last.map(|_| seconds)
}

pub fn is_duration(text: &str) -> bool {
    seconds(text, Decimal::Point).or_else(|| seconds(text, Decimal::Comma)).is_some()
}

/// Seconds since midnight, of `14:30` or `2:30 PM`.
pub fn time_of_day(text: &str) -> Option<f64> {
    const FORMATS: [&str; 4] = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];
    let time = FORMATS.iter().find_map(|format| NaiveTime::parse_from_str(text, format).ok());
    // A workbook's time of day arrives as a length of time.
    time.map(|time| time.num_seconds_from_midnight().into()).or_else(|| text.strip_suffix('s')?.parse().ok())
}

/// Hours and minutes, and perhaps seconds.
fn on_a_clock(text: &str) -> Option<f64> {
    let part = |text: &str| text.parse::<u32>().ok().filter(|part| text.len() == 2 && *part < 60).map(f64::from);
    let (hours, rest) = text.trim_end_matches([' ', 'h']).split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    Some(3_600.0 * f64::from(hours.parse::<u32>().ok()?) + 60.0 * part(minutes)? + part(seconds)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_give_one_length() {
        for text in [
            "1h 30m",
            "1H30M",
            "1h30",
            "90 min",
            "1.5 hours",
            "1 hour, 30 minutes",
            "1:30",
            "01:30:00",
            "PT01H30M00S",
            "5400s",
        ] {
            assert_eq!(seconds(text, Decimal::Point), Some(5_400.0), "{text}");
        }
        assert_eq!(seconds("1,5 h", Decimal::Comma), Some(5_400.0));
        assert_eq!(seconds("1mo 1w 1d", Decimal::Point), Some(26.0 * 8.0 * 3_600.0));
    }

    #[test]
    fn other_text_is_no_length() {
        for text in ["", "h", "90", "1:3", "1:75", "3 apples", "-1h", "1d 4", "m1"] {
            assert!(!is_duration(text), "{text}");
        }
    }
}
