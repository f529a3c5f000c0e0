//! The columns that may hold the time worked, and how each row's time is read from them.

use super::codes::Codes;
use super::sheet::Sheet;
use crate::error::Error;
use crate::history::{Column, Kind, Role, TimeUnit, currency};
use crate::import::heading::Name;
use crate::import::status::mostly;
use crate::stats::summary::{quantile, sorted};
use crate::values::{Decimal, is_duration, is_number, numbers, seconds, time_of_day};

const CALENDAR_DAY: f64 = 86_400.0;
/// Each is read whole, and no timesheet has more.
const MAX_CANDIDATES: usize = 12;

/// One column's figures.
pub struct Times {
    pub place: usize,
    /// For each row. They are in seconds, unless there is no `bare_unit`.
    pub values: Vec<Option<f64>>,
    /// What a bare number stands for.
    pub bare_unit: Option<TimeUnit>,
    pub decimal: Decimal,
    /// Whether they are worked out from several columns, so that no one heading fits them.
    pub are_derived: bool,
}

/// Those of the surest kind that the table has: a total of the row's other times, then what is plainly time worked, then
/// time that was billed or that runs on from row to row, and last the time of day at which work ended.
pub fn candidates(sheet: &Sheet) -> Vec<usize> {
    let holds_amounts =
        |&place: &usize| mostly(&sheet.table.sample(place), |cell| is_number(cell) || is_duration(cell));
    let is_total = |name: &Name| name.is_total_time() && sheet.day.is_some();
    let rank = |place: usize| match &sheet.names[place] {
        name if is_total(name)
            && fit_their_days(sheet, place)
            && !is_money(sheet, place)
            && is_of_its_row(sheet, place) =>
        {
            Some(0)
        }
        name if !name.is_time_worked() => None,
        name if name.is_billing() || name.is_effort_so_far() || name.is_just_time() => Some(2),
        _ => Some(1),
    };
    let named =
        sheet.named(|name| name.is_time_worked() || name.is_total_time()).filter(holds_amounts).take(MAX_CANDIDATES);
    let mut ranked: Vec<_> = named.filter_map(|place| Some((rank(place)?, place))).collect();
    let second_parts: Vec<_> = ranked.iter().filter_map(|(_, place)| second_part(sheet, *place)).collect();
    ranked.retain(|(_, place)| !second_parts.contains(place));
    match ranked.iter().min() {
        Some(&(best, _)) => ranked.into_iter().filter(|(rank, _)| *rank == best).map(|(_, place)| place).collect(),
        None => Vec::from_iter(clock_times(sheet).map(|[_, end]| end)),
    }
}

/// Whether it adds up the row's own times, and not those of a task or a day.
fn is_of_its_row(sheet: &Sheet, total: usize) -> bool {
    let sum = |place: usize| {
        sheet.table.sample(place).into_iter().filter_map(|cell| length(cell, TimeUnit::Hours)).sum::<f64>()
    };
    let parts: Vec<_> = sheet.named(Name::is_time_worked).filter(|&place| place != total).collect();
    // Overtime or leave may make up the rest.
    parts.is_empty() || (0.6..1.05).contains(&(parts.into_iter().map(sum).sum::<f64>() / sum(total)))
}

/// The column that a time is incomplete without: minutes beside hours, or time that is not billable beside time that is.
fn second_part(sheet: &Sheet, place: usize) -> Option<usize> {
    let name = &sheet.names[place];
    let is_under_an_hour =
        |&minutes: &usize| sheet.table.filled(minutes).all(|cell| numbers::parse_either(cell) < Some(60.0));
    let is_whole = || sheet.table.filled(place).all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
    if name.is_billing() && !name.is_not_billable() {
        sheet.named(|name| name.is_not_billable() && name.is_time_worked()).next()
    } else if name.time_unit() == Some(TimeUnit::Hours) {
        let minutes = sheet.named(|name| name.is_time_worked() && name.time_unit() == Some(TimeUnit::Minutes));
        minutes.filter(is_under_an_hour).find(|_| is_whole())
    } else {
        None
    }
}

/// The columns of when work started and ended each day.
fn clock_times(sheet: &Sheet) -> Option<[usize; 2]> {
    let find =
        |is| sheet.named(is).find(|&place| mostly(&sheet.table.sample(place), |cell| time_of_day(cell).is_some()));
    sheet.day.and(Some([find(Name::is_clock_in)?, find(Name::is_clock_out)?]))
}

fn length(cell: &str, bare_unit: TimeUnit) -> Option<f64> {
    numbers::parse_either(cell).map(|number| number * bare_unit.seconds()).or_else(|| seconds(cell, Decimal::Point))
}

/// Whether nearly every figure of the column could be worked in the day or the week that its row is for.
pub fn fit_their_days(sheet: &Sheet, place: usize) -> bool {
    let lengths = |unit| sorted(sheet.table.sample(place).into_iter().filter_map(|cell| length(cell, unit)));
    sheet.names[place].is_clock_out()
        || sheet.names[place].is_effort_so_far()
        || bare_unit(sheet, place).is_some_and(|unit| quantile(&lengths(unit), 0.95) <= longest(sheet))
}

fn longest(sheet: &Sheet) -> f64 {
    CALENDAR_DAY * if sheet.day.is_some_and(|day| sheet.names[day].is_week()) { 7.0 } else { 1.0 }
}

/// By the column's name or, in a timesheet with days, by the largest unit in which its figures fit those.
fn bare_unit(sheet: &Sheet, place: usize) -> Option<TimeUnit> {
    let (name, cells) = (&sheet.names[place], sheet.table.sample(place));
    let is_time = name.is_time_worked() || name.is_total_time() || cells.iter().any(|cell| is_duration(cell));
    let figures = sorted(cells.iter().filter_map(|cell| numbers::parse_either(cell)));
    let by_figures = || match sheet.day {
        _ if figures.is_empty() => Some(TimeUnit::Hours),
        None => None,
        // An `Effort` of 300 is a project's hours, and a `Duration` of 300 is an entry's minutes.
        Some(_) => [TimeUnit::Hours, TimeUnit::Minutes, TimeUnit::Seconds, TimeUnit::Milliseconds]
            .into_iter()
            .take(if name.is_a_length() { 4 } else { 1 })
            .find(|unit| quantile(&figures, 0.95) * unit.seconds() <= longest(sheet)),
    };
    // A later file may have only a few short entries, which would fit a larger unit too.
    let earlier =
        sheet.dialect.timesheet.as_ref().filter(|earlier| sheet.table.position(&earlier.amount) == Some(place));
    name.time_unit()
        .or(earlier.and_then(|earlier| earlier.bare_unit))
        .or_else(by_figures)
        .filter(|_| is_time && !is_money(sheet, place))
}

fn is_money(sheet: &Sheet, place: usize) -> bool {
    let heading = &sheet.table.names[place];
    let has_signs = || sheet.table.filled(place).next().is_some_and(|cell| numbers::split_currency(cell).0.is_some());
    sheet.names[place].is_money() || currency::is_money(Some(heading)) && !sheet.names[place].is_effort() || has_signs()
}

impl Times {
    pub fn read(sheet: &Sheet, place: usize) -> Result<Self, Error> {
        if let Some([start, _]) = clock_times(sheet).filter(|[_, end]| *end == place) {
            return Ok(Self::between(sheet, start, place));
        }
        let mut times = Self::of_column(sheet, place)?;
        if let Some(second) = second_part(sheet, place) {
            let parts = times.values.iter_mut().zip(Self::of_column(sheet, second)?.values);
            parts.for_each(|(first, second)| {
                *first = first.iter().copied().chain(second).reduce(|sum, part| sum + part)
            });
            times.are_derived = true;
        }
        Ok(times)
    }

    fn of_column(sheet: &Sheet, place: usize) -> Result<Self, Error> {
        let money = is_money(sheet, place).then_some(1);
        let column = Column { money, ..Column::new(&sheet.table.names[place], Kind::Number, Role::Target) };
        let (reading, bare_unit) = (sheet.reading(place, &column)?, bare_unit(sheet, place));
        let value = |cell: &str| match reading.read(cell) {
            Ok(value) => Some(value.number()? * bare_unit.map_or(1.0, TimeUnit::seconds)),
            Err(_) => seconds(cell, reading.decimal).filter(|_| bare_unit.is_some()),
        };
        let Codes { of_row, first_rows } = Codes::of(sheet.table, place);
        let distinct: Vec<_> = first_rows.iter().map(|&row| value(sheet.table.rows[row].cell(place))).collect();
        let values = of_row.into_iter().map(|code| distinct[code? as usize]).collect();
        Ok(Self { place, values, bare_unit, decimal: reading.decimal, are_derived: false })
    }

    /// Less any break. Work may go on past midnight.
    fn between(sheet: &Sheet, start: usize, end: usize) -> Self {
        let pause = sheet.named(Name::is_break).next();
        let is_in_minutes = |place| sheet.table.filled(place).any(|cell| numbers::parse_either(cell) > Some(4.0));
        let unit = if pause.is_some_and(is_in_minutes) { TimeUnit::Minutes } else { TimeUnit::Hours };
        // With no hour past 12 and no AM or PM, `9:00` to `5:00` is eight hours.
        let is_on_a_dial =
            |cell: &str| !cell.ends_with(['M', 'm']) && time_of_day(cell) < Some(13.0 * TimeUnit::Hours.seconds());
        let mut times = [start, end].into_iter().flat_map(|place| sheet.table.filled(place));
        let period = if times.all(is_on_a_dial) { CALENDAR_DAY / 2.0 } else { CALENDAR_DAY };
        let values = sheet.table.rows.iter().map(|row| {
            let span = (time_of_day(row.cell(end))? - time_of_day(row.cell(start))?).rem_euclid(period);
            Some(span - pause.and_then(|pause| length(row.cell(pause), unit)).unwrap_or(0.0))
        });
        Self {
            place: end,
            values: values.collect(),
            bare_unit: Some(TimeUnit::Hours),
            decimal: Decimal::Point,
            are_derived: true,
        }
    }

    /// In seconds if both have a unit, or else as they are written.
    pub fn in_terms_of(&self, other: &Self) -> Vec<Option<f64>> {
        let factor = match (self.bare_unit, other.bare_unit) {
            (Some(own), None) => own.seconds().recip(),
            (None, Some(theirs)) => theirs.seconds(),
            _ => 1.0,
        };
        self.values.iter().map(|value| Some((*value)? * factor)).collect()
    }
}
