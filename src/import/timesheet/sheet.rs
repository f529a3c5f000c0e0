//! What a table has that a timesheet would: the day and the person of each row.

use chrono::NaiveDate;
use xxhash_rust::xxh3::xxh3_64;

use super::codes::Codes;
use crate::error::Error;
use crate::history::{Column, Kind, Role, fold};
use crate::import::heading::Name;
use crate::import::status::{is_date, mostly};
use crate::import::table::Table;
use crate::import::{Dialect, Options, spelling};
use crate::values::{DateOrder, Reading, dates};

/// What the user, or the dataset that the file is for, says about adding up its rows.
#[derive(Clone, Copy, Default)]
pub struct Summing<'a> {
    pub group_by: &'a [String],
    pub target: Option<&'a str>,
    pub id: Option<&'a str>,
    pub as_of: Option<NaiveDate>,
    /// Whether the dataset is a list of work, to whose items a timesheet is joined by their keys.
    pub may_join: bool,
}

pub struct Sheet<'a> {
    pub table: &'a Table,
    pub names: Vec<Name>,
    pub day: Option<usize>,
    pub people: Vec<usize>,
    asked: &'a Dialect,
    /// What was asked, or else what the file shows, or else what an earlier file did.
    pub dialect: &'a Dialect,
}

impl Options {
    pub(in crate::import) fn summing(&self) -> Summing<'_> {
        let Self { group_by, target, id, as_of, .. } = self;
        Summing { group_by, target: target.as_deref(), id: id.as_deref(), as_of: *as_of, may_join: false }
    }
}

impl<'a> Sheet<'a> {
    pub fn new(table: &'a Table, asked: &'a Dialect, dialect: &'a Dialect) -> Self {
        let names = table.names.iter().map(|name| Name::of(name)).collect();
        let mut sheet = Self { table, names, day: None, people: Vec::new(), asked, dialect };
        let days = sheet.named(Name::is_day_worked).filter(|&place| mostly(&table.sample(place), is_date));
        sheet.day = days.min_by_key(|&place| !sheet.names[place].is_work_date());
        sheet.people = sheet.named(Name::is_person).collect();
        if sheet.people.is_empty() {
            let is_of_few = |place: usize| 2 * Codes::of(table, place).count() <= table.rows.len();
            let names = sheet.named(Name::is_just_a_name).filter(|&place| is_of_few(place));
            sheet.people = sheet.named(Name::is_assignee).chain(names).take(1).collect();
        }
        sheet
    }

    /// The columns with such a name that hold anything.
    pub fn named(&self, is: fn(&Name) -> bool) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&place| is(&self.names[place]) && self.table.filled(place).next().is_some())
    }

    pub fn reading<'c>(&self, place: usize, column: &'c Column) -> Result<Reading<'c>, Error> {
        spelling::reading(self.table, place, column, self.asked, self.dialect)
    }

    /// Whether two rows differ in their person.
    pub fn are_of_two_people(&self, first: usize, second: usize) -> bool {
        self.people.iter().any(|&place| self.table.rows[first].cell(place) != self.table.rows[second].cell(place))
    }

    /// A row's day, before it is known to be an entry. A doubt about the order of day and month is not raised yet.
    pub fn rough_day(&self, row: usize) -> Option<f64> {
        self.rough_date(row, self.day?)
    }

    pub fn rough_date(&self, row: usize, place: usize) -> Option<f64> {
        dates::parse_declared(self.table.rows[row].cell(place), self.dialect.dates.unwrap_or(DateOrder::Dmy))
    }

    /// For each row, since 1970-01-01.
    pub fn days(&self) -> Result<Vec<Option<i32>>, Error> {
        let Some(place) = self.day else { return Ok(vec![None; self.table.rows.len()]) };
        let column = Column::new(&self.table.names[place], Kind::Date, Role::Date);
        let order = self.reading(place, &column)?.dates;
        Ok(self.table.rows.iter().map(|row| Some(dates::parse_declared(row.cell(place), order)? as i32)).collect())
    }

    /// For each row, a hash of the name in the first column of people. Harvest has first and last names apart.
    pub fn people(&self) -> Vec<u32> {
        let is_part = |place: &usize| self.names[*place].is_part_of_a_name();
        let places = self.people.iter().enumerate().filter(|(rank, place)| *rank == 0 || is_part(place));
        let mut people = vec![0u32; self.table.rows.len()];
        for (_, &place) in places {
            let Codes { of_row, first_rows } = Codes::of(self.table, place);
            let hash = |&row: &usize| xxh3_64(fold(self.table.rows[row].cell(place)).as_bytes()) as u32;
            let hashes: Vec<_> = first_rows.iter().map(hash).collect();
            for (person, code) in people.iter_mut().zip(of_row) {
                *person = code.map_or(*person, |code| person.wrapping_mul(31).wrapping_add(hashes[code as usize]));
            }
        }
        people
    }
}
