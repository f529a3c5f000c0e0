//! Reads `name=value` pairs as the description of a project.

use std::collections::HashMap;

use super::values::Reading;
use super::wording::{excerpt, suggest};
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
            let position = self.positions.get(fold(name).as_ref());
            match position.filter(|&&position| self.columns[position].role.predicts() || fold(name) != DAYS_OPEN) {
                Some(&position) => set(&mut description.values[position], &self.columns[position], text)?,
                None if fold(name) == DAYS_OPEN => {
                    // A history may have a column of that name, and no dates.
                    description.days_open =
                        self.days_open(text).or_else(|error| position.map(|_| None).ok_or(error))?;
                }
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
        match read(&Column::new(DAYS_OPEN, Kind::Number, Role::Feature), text)?.number() {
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
    *slot = match (std::mem::take(slot), read(column, text)?) {
        (Value::Missing, value) | (value, Value::Missing) => value,
        (Value::Labels(earlier), Value::Labels(more)) => Value::Labels([earlier, more].concat().into()),
        _ => return Err(Error::Invalid(format!("`{}` is given twice; give it once", column.name))),
    };
    Ok(())
}

/// One value has no column to settle its spelling, so a comma or a slash counts only where it is certain.
fn read(column: &Column, text: &str) -> Result<Value, Error> {
    let with = |decimal, dates| Reading { column, decimal, dates }.read(text);
    let usual = with(Decimal::Point, DateOrder::Dmy);
    let has_rival = column.kind == Kind::Date || column.kind == Kind::Number && text.contains(',');
    let (name, shown) = (&column.name, || excerpt(text));
    match (usual, has_rival.then(|| with(Decimal::Comma, DateOrder::Mdy))) {
        (Ok(usual), Some(Ok(rival))) if usual != rival => {
            let mend = if column.kind == Kind::Date { "as YYYY-MM-DD" } else { "without a comma" };
            Err(Error::Ambiguous(format!("`{name}` is `{}`, which can be read in two ways; write it {mend}", shown())))
        }
        (Ok(value), _) | (_, Some(Ok(value))) => Ok(value),
        (Err(expected), _) => Err(Error::Invalid(format!("`{name}` must be {expected}, not `{}`", shown()))),
    }
}
