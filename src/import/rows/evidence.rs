//! What a plain table's other columns say of whether a row is finished: its end date, and the effort that it has left.

use crate::error::{Code, Error};
use crate::import::heading::Name;
use crate::import::source::Source;
use crate::import::status::{is_date, mostly};
use crate::import::table::{Row, Table};
use crate::stats::summary::{quantile, sorted};
use crate::trackers::{BLANK, Standing};
use crate::values::{DateOrder, Decimal, dates, numbers, seconds};

/// The share of rows in which a rule must hold.
const NEARLY_ALL: f64 = 0.85;

/// The column of the dates that a name such as `Finished` or `Created` promises.
pub fn dates_named(table: &Table, is: fn(&Name) -> bool) -> Option<usize> {
    (0..table.names.len()).find(|&place| is(&Name::of(&table.names[place])) && mostly(&table.sample(place), is_date))
}

fn day(source: &Source, row: &Row, place: usize) -> Option<f64> {
    dates::parse_declared(row.cell(place), source.dialect.dates.unwrap_or(DateOrder::Dmy))
}

/// A plain number, or else a length of time in seconds.
pub fn amount(cell: &str) -> Option<f64> {
    numbers::parse_either(cell).or_else(|| seconds(cell, Decimal::Point)).or_else(|| seconds(cell, Decimal::Comma))
}

fn nearly_all(outcomes: impl Iterator<Item = bool>) -> bool {
    let (hits, count) = outcomes.fold((0.0, 0.0), |(hits, count), hit| (hits + f64::from(hit), count + 1.0));
    hits >= NEARLY_ALL * count
}

/// A column of end dates, and what it holds in the rows whose status is known.
pub struct EndDates {
    place: usize,
    /// Otherwise they are only planned.
    open_work_has_none: bool,
    finished_work_has_one: bool,
    /// Of finished work. A later one may be a plan.
    latest: f64,
}

impl EndDates {
    pub fn of(source: &Source, standing: impl Fn(&Row) -> Option<Standing>) -> Option<Self> {
        let place = dates_named(&source.table, Name::is_finish).filter(|&place| source.status != Some(place))?;
        let days = |wanted: Standing| {
            let rows = source.table.rows.iter().filter(|row| standing(row).as_ref() == Some(&wanted));
            rows.map(|row| day(source, row, place)).collect::<Vec<_>>()
        };
        let finished = days(Standing::Finished);
        Some(Self {
            place,
            open_work_has_none: nearly_all(days(Standing::Open).iter().map(Option::is_none)),
            finished_work_has_one: !finished.is_empty() && nearly_all(finished.iter().map(Option::is_some)),
            latest: finished.into_iter().flatten().reduce(f64::max).unwrap_or(f64::MAX),
        })
    }

    pub fn has_ended(&self, source: &Source, row: &Row) -> Option<bool> {
        match day(source, row, self.place) {
            Some(day) => (self.open_work_has_none && day <= self.latest).then_some(true),
            None => self.finished_work_has_one.then_some(false),
        }
    }

    /// Whether rows that are marked as open have end dates too.
    pub fn are_on_open_work(&self) -> bool {
        !self.open_work_has_none
    }

    /// In a table with no status, refuses rows that have an effort and no end date, if they are its newest. Older ones
    /// are finished work whose date was not noted.
    pub fn question_the_undated(&self, source: &Source, spent: &[Option<f64>]) -> Result<(), Error> {
        let table = &source.table;
        let rows = || table.rows.iter().zip(spent).filter(|(_, spent)| **spent > Some(0.0)).map(|(row, _)| row);
        let ends: Vec<_> = rows().filter_map(|row| day(source, row, self.place)).collect();
        let direction = if ends.first() > ends.last() && nearly_all(ends.windows(2).map(|pair| pair[0] >= pair[1])) {
            -1.0
        } else {
            1.0
        };
        let created = dates_named(table, Name::is_creation);
        let newness =
            |is_dated: bool| {
                let rows = rows().filter(|row| day(source, row, self.place).is_some() == is_dated);
                sorted(rows.filter_map(|row| {
                    created.map_or(Some(direction * row.number as f64), |place| day(source, row, place))
                }))
            };
        let (undated, name) = (newness(false), &table.names[self.place]);
        let is_settled = source.words().asked(BLANK).is_some();
        if is_settled || undated.is_empty() || quantile(&undated, 0.25) <= quantile(&newness(true), 0.75) {
            return Ok(());
        }
        Err(Code::Ambiguous
            .because(format!("{} of the newest rows have an effort but no `{name}`", undated.len()))
            .in_column(name)
            .remedy("status", name, "if they are still open")
            .remedy("done", BLANK, "if they are finished"))
    }
}

/// A column of the effort that is still to come.
#[derive(Clone, Copy)]
pub struct EffortLeft(usize);

impl EffortLeft {
    /// One that goes below zero is what is left of a budget, and does not count.
    pub fn of(source: &Source) -> Option<Self> {
        let table = &source.table;
        let holds_it = |&place: &usize| {
            Name::of(&table.names[place]).is_effort_left()
                && mostly(&table.sample(place), |cell| amount(cell).is_some())
                && table.filled(place).filter_map(amount).all(|left| left >= 0.0)
        };
        (0..table.names.len()).find(holds_it).map(Self)
    }

    pub fn place(self) -> usize {
        self.0
    }

    pub fn has_ended(self, row: &Row) -> Option<bool> {
        amount(row.cell(self.0)).map(|left| left == 0.0)
    }

    /// Whether it is just what an estimate has to spare. Work that finished under its estimate has some of that too.
    pub fn is_only_spare(self, table: &Table, spent: &[Option<f64>]) -> bool {
        let figures = |place: usize| {
            let rows = table.rows.iter().zip(spent);
            rows.filter_map(move |(row, spent)| Some((amount(row.cell(place))? - (*spent)?, amount(row.cell(self.0))?)))
        };
        let agrees = |(spare, left): (f64, f64)| (spare.max(0.0) - left).abs() <= 0.01 * left + 0.01;
        (0..table.names.len()).filter(|&place| place != self.0).any(|place| {
            let (some_left, none_left): (Vec<_>, Vec<_>) = figures(place).partition(|(_, left)| *left > 0.0);
            !some_left.is_empty()
                && [some_left, none_left].into_iter().all(|rows| nearly_all(rows.into_iter().map(agrees)))
        })
    }
}
