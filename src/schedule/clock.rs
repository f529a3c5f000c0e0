//! From dates to working time. Days off and a change of the team's size act here, and so on every kind of question.

use std::fmt;
use std::str::FromStr;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calendar::Calendar;
use super::grid::{Moment, first_passing};
use super::record::{Day, date_of};

/// Three years.
pub const HORIZON: Day = 1_096;

/// A day on which nobody works, or a stretch of them such as `2027-02-15..2027-02-19`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String, example = "2027-02-15..2027-02-19")]
pub struct DaysOff(pub [NaiveDate; 2]);

impl FromStr for DaysOff {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        match [first, last].map(|date| date.trim().parse()) {
            [Ok(first), Ok(last)] if first <= last => Ok(Self([first, last])),
            _ => Err("days off are a date such as 2027-02-15, or a stretch such as 2027-02-15..2027-02-19"),
        }
    }
}

impl TryFrom<String> for DaysOff {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for DaysOff {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [first, last] = self.0;
        if first == last { write!(formatter, "{first}") } else { write!(formatter, "{first}..{last}") }
    }
}

impl From<DaysOff> for String {
    fn from(days: DaysOff) -> Self {
        days.to_string()
    }
}

/// The team's size from one day on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamChange {
    pub from: NaiveDate,
    /// Relative to its size now: 1.2 if five people become six.
    #[schema(example = 1.2, minimum = 0, maximum = 10)]
    pub size: f64,
}

impl FromStr for TeamChange {
    type Err = &'static str;

    /// From `2027-02-01=1.2`, `2027-02-01=120%` or `2027-02-01=6/5`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (from, size) = text.split_once('=')?;
            let (above, below) =
                size.strip_suffix('%').map_or(size.split_once('/').unwrap_or((size, "1")), |above| (above, "100"));
            let size = above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?;
            // A plain 6 is likelier to mean six people than six times the team.
            Some(Self { from: from.trim().parse().ok()?, size }).filter(|_| size < 3.0 || text.contains(['%', '/']))
        };
        read().ok_or(
            "a change of size is a date and the size relative to now, such as 2027-02-01=6/5 if five people become six",
        )
    }
}

/// The working time that has passed by the end of each day.
pub struct Clock {
    today: Day,
    moments: Vec<Moment>,
}

impl Clock {
    /// Work is done evenly on working days, and shows on the days on which the team closes it. So a day off costs the
    /// same in the middle of a sprint as at its end.
    pub fn new(calendar: &Calendar, today: Day, days_off: &[DaysOff], team: &[TeamChange]) -> Self {
        let (mut due, mut time) = (0.0, 0.0f64);
        let later = (today + 1..=today + HORIZON).map(|day| {
            let date = date_of(day);
            let change = team.iter().filter(|change| change.from <= date).max_by_key(|change| change.from);
            let is_off = days_off.iter().any(|DaysOff([first, last])| (*first..=*last).contains(&date));
            let size = if is_off { 0.0 } else { change.map_or(1.0, |change| change.size) };
            due += calendar.weight(day) + (size - 1.0) * calendar.even_weight(day);
            if size * calendar.even_weight(day) > 0.0 {
                time = time.max(due);
            }
            Moment::at(time)
        });
        Self { today, moments: std::iter::once(Moment::at(0.0)).chain(later).collect() }
    }

    pub fn today(&self) -> NaiveDate {
        date_of(self.today)
    }

    pub fn last_day(&self) -> NaiveDate {
        date_of(self.today + HORIZON)
    }

    pub fn at(&self, date: NaiveDate) -> Moment {
        self.moments[(date.to_epoch_days() - self.today).clamp(0, HORIZON) as usize]
    }

    /// The first day by whose end the chance has reached the probability, if one does within three years.
    pub fn first_day(&self, probability: f64, chance: impl Fn(Moment) -> f64) -> Option<NaiveDate> {
        let days = first_passing(self.moments.len(), |days| chance(self.moments[days]) >= probability);
        (days < self.moments.len()).then(|| date_of(self.today + days as Day))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::WorkingWeek;

    /// When two weeks' work is done, from Friday 8 January 2027.
    fn two_weeks(days_off: &[&str], team: &[&str]) -> String {
        let days_off: Vec<_> = days_off.iter().map(|text| text.parse().unwrap()).collect();
        let team: Vec<_> = team.iter().map(|text| text.parse().unwrap()).collect();
        let today = "2027-01-08".parse::<NaiveDate>().unwrap().to_epoch_days();
        let clock = Clock::new(&Calendar::even(WorkingWeek::default()), today, &days_off, &team);
        clock.first_day(0.5, |at| f64::from(at.time > 13.99)).map_or("never".into(), |date| date.to_string())
    }

    #[test]
    fn days_off_and_the_teams_size_move_a_date() {
        assert_eq!(two_weeks(&[], &[]), "2027-01-22");
        assert_eq!(two_weeks(&["2027-01-13"], &[]), "2027-01-25");
        assert_eq!(two_weeks(&["2027-01-09..2027-01-17", "2027-01-12"], &[]), "2027-01-29");
        assert_eq!(two_weeks(&[], &["2027-01-01=200%"]), "2027-01-15");
        assert_eq!(two_weeks(&[], &["2027-01-18=3/6"]), "2027-01-29");
        assert_eq!(two_weeks(&[], &["2027-01-18=0"]), "never");
    }
}
