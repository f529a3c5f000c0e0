//! Reads a row's cells by a history's columns.

use std::collections::HashMap;

use crate::error::Error;
use crate::history::{Column, Kind, Role, Value, excerpt, fold, spell};
use crate::import::findings::Reason;
use crate::import::source::Source;
use crate::import::table::Row;
use crate::values::{Reading, is_blank};

pub const MAX_ID_LENGTH: usize = 200;
const UNREADABLE_NAMED: usize = 5;

#[derive(Default)]
pub struct Ids(HashMap<String, usize>);

impl Ids {
    pub fn claim(&mut self, id: &str, row: usize) -> Result<(), Reason> {
        if id.chars().count() > MAX_ID_LENGTH || id.contains(char::is_control) {
            return Err(format!("its id must be one line of {MAX_ID_LENGTH} characters or fewer").into());
        }
        match *self.0.entry(fold(id).into_owned()).or_insert(row) {
            first if first == row => Ok(()),
            first => {
                Err(Reason::from("its id is on an earlier row")
                    .namely(format!("its id `{id}` is already on row {first}")))
            }
        }
    }
}

/// The columns of a history that a file has.
pub struct Fields<'a> {
    fields: Vec<Field<'a>>,
    id: Option<usize>,
    columns: &'a [Column],
}

struct Field<'a> {
    reading: Reading<'a>,
    /// In the history, and in the file.
    position: usize,
    place: usize,
    expected: String,
    unreadable: Vec<String>,
    unreadable_count: usize,
}

impl Field<'_> {
    /// An estimate of `4-6` is its middle.
    fn read(&self, row: &Row) -> Result<Value, String> {
        let cell = row.cell(self.place);
        self.reading.read(cell).or_else(|expected| {
            let range = self.reading.range(cell).filter(|_| self.reading.column.role == Role::Estimate);
            range.map(|[low, high]| Value::Number(low.midpoint(high))).ok_or(expected)
        })
    }

    /// A cell that cannot be read counts as missing, and is noted.
    fn value(&mut self, row: &Row) -> Value {
        self.read(row).unwrap_or_else(|expected| {
            (self.expected, self.unreadable_count) = (expected, self.unreadable_count + 1);
            if self.unreadable.len() < UNREADABLE_NAMED {
                self.unreadable.push(format!("`{}` on row {}", excerpt(row.cell(self.place)), row.number));
            }
            Value::Missing
        })
    }
}

impl<'a> Fields<'a> {
    pub fn new(source: &Source, columns: &'a [Column], places: &[Option<usize>]) -> Result<Self, Error> {
        let located = || {
            columns
                .iter()
                .zip(places)
                .enumerate()
                .filter_map(|(position, (column, place))| Some((position, column, (*place)?)))
        };
        // A doubt about a column that is only forecast beside the target is no reason to refuse a file.
        let is_readable =
            |column: &Column, place: usize| column.records.is_none() || source.reading(place, column).is_ok();
        let fields = located().filter(|(_, column, place)| column.is_kept() && is_readable(column, *place));
        let fields = fields.map(|(position, column, place)| {
            Ok(Field {
                reading: source.reading(place, column)?,
                position,
                place,
                expected: String::new(),
                unreadable: Vec::new(),
                unreadable_count: 0,
            })
        });
        let id = located().find(|(_, column, _)| column.role == Role::Id).map(|(.., place)| place);
        Ok(Self { fields: fields.collect::<Result<_, Error>>()?, id, columns })
    }

    pub fn id<'r>(&self, row: &'r Row) -> Option<&'r str> {
        Some(row.cell(self.id?)).filter(|id| !is_blank(id))
    }

    /// What to call a row in a report.
    pub fn name(&self, row: &Row) -> Option<String> {
        self.id(row).or_else(|| row.filled().next().filter(|cell| cell.contains(char::is_alphabetic))).map(excerpt)
    }

    pub fn values(&mut self, row: &Row) -> Vec<Value> {
        let mut values = vec![Value::Missing; self.columns.len()];
        self.fields.iter_mut().for_each(|field| values[field.position] = field.value(row));
        Column::fill_mean_estimate(self.columns, &mut values);
        values
    }

    /// For a row that is not learned from, so a cell that cannot be read is not worth a warning.
    pub fn values_quietly(&self, row: &Row) -> Vec<Value> {
        let mut values = vec![Value::Missing; self.columns.len()];
        for field in &self.fields {
            values[field.position] = field.read(row).unwrap_or_default();
        }
        Column::fill_mean_estimate(self.columns, &mut values);
        values
    }

    /// The values of work to come, as text, which is empty for a blank cell. A number may then be a range.
    pub fn spelled(&mut self, row: &Row) -> Vec<(&'a Column, String)> {
        let spelled = self.fields.iter_mut().map(|field| match field.reading.range(row.cell(field.place)) {
            Some([low, high]) => (field.reading.column, format!("{low}..{high}")),
            None => (field.reading.column, spell(field.reading.column, &field.value(row))),
        });
        spelled.collect()
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.fields.iter().filter(|field| field.unreadable_count > 0).map(
            |Field { reading, expected, unreadable, unreadable_count, .. }| {
                let more = if *unreadable_count > unreadable.len() {
                    format!(" and {} more", unreadable_count - unreadable.len())
                } else {
                    String::new()
                };
                let Column { name, kind, .. } = reading.column;
                let advice = if *kind == Kind::Date {
                    String::new()
                } else {
                    format!(" If they are values too, add `categorical={name}`.")
                };
                format!(
                    "A cell of `{name}` must be {expected}, so these count as missing: {}{more}.{advice}",
                    unreadable.join(", ")
                )
            },
        )
    }
}
