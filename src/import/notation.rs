//! Settles how a file spells numbers and dates, from whole columns and never from one cell.

use serde::{Deserialize, Serialize};

use super::Error;
use super::dates::{self, DateOrder};
use super::numbers::{self, Decimal};
use super::table::{Table, excerpt};

/// How numbers and dates are spelled, as far as that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notation {
    pub decimal: Option<Decimal>,
    pub dates: Option<DateOrder>,
}

/// What one column's cells say about two rival readings.
pub struct Evidence<'a, T> {
    column: &'a str,
    /// The reading that more cells need.
    shown: Option<T>,
    /// A cell that both readings take, with different results.
    doubtful: Option<&'a str>,
}

impl<'a, T: Copy + PartialEq> Evidence<'a, T> {
    fn gather(table: &'a Table, column: usize, rivals: [T; 2], read: fn(&str, T) -> Option<f64>) -> Self {
        let (mut needed, mut doubtful) = ([0usize; 2], None);
        for cell in table.filled(column).filter(|cell| !cell.bytes().all(|byte| byte.is_ascii_digit())) {
            match rivals.map(|rival| read(cell, rival)) {
                [Some(_), None] => needed[0] += 1,
                [None, Some(_)] => needed[1] += 1,
                [first, second] if first != second => doubtful = doubtful.or(Some(cell)),
                _ => {}
            }
        }
        let shown = (needed != [0, 0]).then_some(rivals[usize::from(needed[1] > needed[0])]);
        Self { column: &table.names[column], shown, doubtful }
    }

    /// The reading of this column: what was asked, what it shows, or what the rest of the file shows.
    fn reading(&self, asked: Option<T>, of_file: Option<T>) -> Option<T> {
        asked.or(self.shown).or(of_file)
    }

    /// The one reading that all columns with a view agree on.
    pub fn agreed<'b>(columns: impl Iterator<Item = &'b Self>) -> Option<T>
    where
        Self: 'b,
    {
        let mut shown = columns.filter_map(|evidence| evidence.shown);
        shown.next().filter(|first| shown.all(|other| other == *first))
    }
}

impl<'a> Evidence<'a, Decimal> {
    pub fn of_numbers(table: &'a Table, column: usize) -> Self {
        Self::gather(table, column, [Decimal::Point, Decimal::Comma], numbers::parse)
    }

    pub fn decimal(
        &self,
        asked: Option<Decimal>,
        of_file: Option<Decimal>,
        semicolons: bool,
    ) -> Result<Decimal, Error> {
        match (self.reading(asked, of_file), self.doubtful) {
            (Some(decimal), _) => Ok(decimal),
            // `1.234` is in doubt only in a file with semicolons, as saved where decimal commas are usual.
            (None, Some(cell)) if cell.contains(',') || semicolons => Err(Error::Ambiguous(format!(
                "column `{}` holds `{}`, where the mark could be a decimal or group thousands; \
                 add `decimal=point` or `decimal=comma`",
                self.column,
                excerpt(cell)
            ))),
            (None, _) => Ok(Decimal::Point),
        }
    }
}

impl<'a> Evidence<'a, DateOrder> {
    pub fn of_dates(table: &'a Table, column: usize) -> Self {
        Self::gather(table, column, [DateOrder::Dmy, DateOrder::Mdy], dates::parse)
    }

    pub fn order(&self, asked: Option<DateOrder>, of_file: Option<DateOrder>) -> Result<DateOrder, Error> {
        match (self.reading(asked, of_file), self.doubtful) {
            (None, Some(cell)) => Err(Error::Ambiguous(format!(
                "column `{}` holds `{cell}`, which could start with the day or the month; add `dates=dmy` or `dates=mdy`",
                self.column
            ))),
            (order, _) => Ok(order.unwrap_or(DateOrder::Dmy)),
        }
    }
}
