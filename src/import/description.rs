//! Reads `name=value` pairs as the description of a project.

use std::collections::HashMap;

use super::cell::Reading;
use super::table::{excerpt, suggest};
use super::{DateOrder, Decimal, Error};
use crate::history::{Column, Description, Kind, Role, Value, fold};

/// The name under which a project says how long it has been open.
pub const DAYS_OPEN: &str = "days_open";

/// Reads descriptions by a history's columns.
#[derive(Debug)]
pub struct Describer {
    columns: Vec<Column>,
    positions: HashMap<String, usize>,
}

impl Describer {
    pub fn new(columns: &[Column]) -> Self {
        let positions =
            columns.iter().enumerate().map(|(position, column)| (fold(&column.name).into_owned(), position));
        Self { columns: columns.to_vec(), positions: positions.collect() }
    }

    /// Whether the history has a column of this name.
    pub fn knows(&self, name: &str) -> bool {
        self.positions.contains_key(fold(name).as_ref())
    }

    pub fn read<N: AsRef<str>, V: AsRef<str>>(
        &self,
        pairs: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Description, Error> {
        let mut description = Description { values: vec![Value::Missing; self.columns.len()], days_open: None };
        for (name, text) in pairs {
            let (name, text) = (name.as_ref(), text.as_ref().trim());
            match self.positions.get(fold(name).as_ref()) {
                Some(&position) => set(&mut description.values[position], &self.columns[position], text)?,
                None if fold(name) == DAYS_OPEN => description.days_open = self.days_open(text)?,
                None => {
                    let features = self.columns.iter().filter(|column| column.role.predicts());
                    let hint = suggest(name, features.map(|column| column.name.as_str()), "features");
                    return Err(Error::UnknownName(format!(
                        "`{}` is not a feature of this model; {hint}",
                        excerpt(name)
                    )));
                }
            }
        }
        Ok(description)
    }

    fn days_open(&self, text: &str) -> Result<Option<f64>, Error> {
        let has = |role| self.columns.iter().any(|column| column.role == role);
        match number(DAYS_OPEN, text)?.number() {
            Some(..0.0) => Err(Error::Invalid(format!("`{DAYS_OPEN}` must be zero or more, not {text}"))),
            Some(_) if !(has(Role::Date) && has(Role::Created)) => Err(Error::UnknownName(format!(
                "`{DAYS_OPEN}` needs a history that was uploaded with both `date` and `created`"
            ))),
            days => Ok(days),
        }
    }
}

fn set(slot: &mut Value, column: &Column, text: &str) -> Result<(), Error> {
    if !column.role.predicts() {
        return Ok(());
    }
    let name = &column.name;
    let value = match column.kind {
        Kind::Number => number(name, text)?,
        Kind::Date => read(Reading::Date(DateOrder::Dmy), name, text)?,
        Kind::Category | Kind::Text => read(Reading::Text, name, text)?,
        Kind::Labels => read(Reading::Labels, name, text)?,
    };
    *slot = match (std::mem::take(slot), value) {
        (_, Value::Number(..0.0)) if column.role == Role::Estimate => {
            return Err(Error::Invalid(format!("`{name}` must be zero or more, not {text}")));
        }
        (Value::Missing, Value::Number(0.0)) if column.role == Role::Estimate => Value::Missing,
        (Value::Missing, value) | (value, Value::Missing) => value,
        (Value::Labels(earlier), Value::Labels(more)) => Value::Labels([earlier, more].concat().into()),
        _ => return Err(Error::Invalid(format!("`{name}` is given twice; give it once"))),
    };
    Ok(())
}

/// One value has no column to settle its decimal mark, so a comma counts only where it is certain.
fn number(name: &str, text: &str) -> Result<Value, Error> {
    let with = |decimal| read(Reading::Number(decimal), name, text);
    if !text.contains(',') {
        return with(Decimal::Point);
    }
    match (with(Decimal::Point), with(Decimal::Comma)) {
        (Ok(_), Ok(_)) => Err(Error::Ambiguous(format!(
            "`{name}` is `{text}`, where the comma could be a decimal or group thousands; write it without a comma"
        ))),
        (point, comma) => point.or(comma),
    }
}

fn read(reading: Reading, name: &str, text: &str) -> Result<Value, Error> {
    reading
        .read(text)
        .map_err(|expected| Error::Invalid(format!("`{name}` must be {expected}, not `{}`", excerpt(text))))
}
