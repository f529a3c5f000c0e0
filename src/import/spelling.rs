//! Settles how a file spells numbers and dates, from whole columns and never from one cell.

use super::Dialect;
use super::table::Table;
use crate::error::{Code, Error};
use crate::history::{Column, Kind, excerpt};
use crate::values::{DateOrder, Decimal, Reading, dates, numbers, seconds};

/// Two rival ways to read a cell.
trait Rivals: Copy + PartialEq {
    const BOTH: [Self; 2];
    fn read(self, cell: &str) -> Option<f64>;
}

impl Rivals for Decimal {
    const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    fn read(self, cell: &str) -> Option<f64> {
        numbers::parse(cell, self).or_else(|| seconds(cell, self)).or_else(|| numbers::money(cell, self))
    }
}

impl Rivals for DateOrder {
    const BOTH: [Self; 2] = [Self::Dmy, Self::Mdy];

    fn read(self, cell: &str) -> Option<f64> {
        dates::parse(cell, self)
    }
}

/// What one column's cells say.
struct Evidence<'a, T> {
    /// The reading that more cells need.
    shown: Option<T>,
    /// A cell that both readings take, with different results.
    doubtful: Option<&'a str>,
}

impl<'a, T: Rivals> Evidence<'a, T> {
    fn of(cells: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut needed, mut doubtful) = ([0usize; 2], None);
        for cell in cells.into_iter().filter(|cell| cell.contains([',', '.', '/', '-', ' '])) {
            match T::BOTH.map(|rival| rival.read(cell)) {
                [Some(_), None] => needed[0] += 1,
                [None, Some(_)] => needed[1] += 1,
                [first, second] if first != second => doubtful = doubtful.or(Some(cell)),
                _ => {}
            }
        }
        Self { shown: (needed != [0, 0]).then_some(T::BOTH[usize::from(needed[1] > needed[0])]), doubtful }
    }
}

/// The one reading that all columns with a view agree on. A column has a view only if most of it can be read.
fn agreed<T: Rivals>(samples: &[Vec<&str>]) -> Option<T> {
    let is_readable = |cell: &&&str| T::BOTH.iter().any(|rival| rival.read(cell).is_some());
    let readable =
        samples.iter().filter(|cells| 2 * cells.iter().take(20).filter(is_readable).count() > cells.len().min(20));
    let mut shown = readable.filter_map(|cells| Evidence::of(cells.iter().copied()).shown);
    shown.next().filter(|first| shown.all(|other| other == *first))
}

/// What a whole file shows.
pub fn of_file(table: &Table) -> Dialect {
    let samples: Vec<_> = (0..table.names.len()).map(|column| table.sample(column)).collect();
    Dialect { decimal: agreed(&samples), dates: agreed(&samples), ..Dialect::default() }
}

/// A column is read as was `asked`, or else as it shows itself, or else as the `file` is.
pub fn reading<'a>(
    table: &Table,
    position: usize,
    column: &'a Column,
    asked: &Dialect,
    file: &Dialect,
) -> Result<Reading<'a>, Error> {
    let mut reading = Reading { column, decimal: Decimal::Point, dates: DateOrder::Dmy };
    let ambiguous = |cell, why, option, [first, second]: [&str; 2]| {
        let error = Code::Ambiguous.because(format!("column `{}` holds `{}`, {why}", column.name, excerpt(cell)));
        Err(error.in_column(&column.name).remedy(option, first, "").remedy(option, second, ""))
    };
    if column.kind == Kind::Number {
        let Evidence { shown, doubtful } = Evidence::of(table.filled(position));
        match (asked.decimal.or(shown).or(file.decimal), doubtful) {
            (Some(decimal), _) => reading.decimal = decimal,
            // `1.234` is in doubt only in a file with semicolons, as saved where decimal commas are usual.
            (None, Some(cell)) if cell.contains(',') || table.semicolons => {
                return ambiguous(
                    cell,
                    "where the mark could be a decimal or group thousands",
                    "decimal",
                    ["point", "comma"],
                );
            }
            (None, _) => {}
        }
    } else if column.kind == Kind::Date {
        let Evidence { shown, doubtful } = Evidence::of(table.filled(position));
        match (asked.dates.or(shown).or(file.dates), doubtful) {
            (Some(order), _) => reading.dates = order,
            (None, Some(cell)) => {
                return ambiguous(cell, "which could start with the day or the month", "dates", ["dmy", "mdy"]);
            }
            (None, None) => {}
        }
    }
    Ok(reading)
}
