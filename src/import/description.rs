//! Reads `name=value` pairs as the description of a project.

use chrono::NaiveDate;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Code, Error};
use crate::history::{
    Column, DAYS_OPEN, Description, Kind, NumberRange, Role, SHARE_COMPLETE, Value, WorkItem, excerpt, fold, spell,
    suggest,
};
use crate::values::{DateOrder, Decimal, Reading, numbers};

/// Work that is to come or under way, in a user's words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Work {
    pub id: Option<String>,
    /// Pairs of a name and a value.
    #[schema(value_type = Vec<Vec<String>>)]
    pub features: Vec<(String, String)>,
    /// The effort that it has used, if that is known.
    pub spent: Option<f64>,
}

impl Work {
    /// The question that an open item of a history puts. A value that it lacks is blank.
    pub fn of(item: &WorkItem, columns: &[Column], today: NaiveDate) -> Self {
        let given = columns.iter().zip(&item.values).filter(|(column, _)| column.role.predicts());
        let features = given.map(|(column, value)| (column.name.clone(), spell(column, value)));
        let raised = item.days(columns).raised.filter(|_| Column::have_both_dates(columns));
        let days_open = raised.map(|raised| (DAYS_OPEN.into(), (today - raised).num_days().max(0).to_string()));
        Self { id: item.id.clone(), features: features.chain(days_open).collect(), spent: Some(item.spent()) }
    }

    /// A name that is given twice is a set of labels, or reading it would be refused. A blank stays, as empty text.
    pub fn by_name(&self) -> IndexMap<String, String> {
        let mut named = IndexMap::<_, String>::new();
        for (name, value) in &self.features {
            let known = named.entry(name.clone()).or_default();
            if !known.is_empty() && !value.is_empty() {
                known.push(';');
            }
            known.push_str(value);
        }
        named
    }
}

/// Reads descriptions by a history's columns.
#[derive(Debug)]
pub struct Describer {
    columns: Vec<Column>,
    positions: FxHashMap<String, usize>,
}

impl Describer {
    pub fn new(columns: &[Column]) -> Self {
        let positions =
            columns.iter().enumerate().map(|(position, column)| (fold(&column.name).into_owned(), position));
        // A question is in the column's own unit. A backlog's figures were converted as its file was read.
        let columns = columns.iter().map(|column| Column { written_in: None, ..column.clone() });
        Self { columns: columns.collect(), positions: positions.collect() }
    }

    /// Whether the history has a column of this name.
    pub fn knows(&self, name: &str) -> bool {
        self.positions.contains_key(fold(name).as_ref())
    }

    pub fn describe(&self, work: &Work) -> Result<Description, Error> {
        self.describe_parts(&work.features, work.spent)
    }

    /// The same, for text that need not be copied into a [`Work`].
    pub fn describe_parts<T: AsRef<str>>(&self, features: &[(T, T)], spent: Option<f64>) -> Result<Description, Error> {
        let description = self.read(features.iter().map(|(name, value)| (name, value)))?;
        match spent.unwrap_or_default() {
            0.0 if description.share_complete.is_some() => Err(Code::InvalidValue
                .because("a share complete needs `spent` too, since it is the two together that show the pace")
                .in_parameter("spent")),
            spent @ 0.0..=1e30 => Ok(Description { spent, ..description }),
            spent => Err(Code::InvalidValue
                .because(format!("`spent` must be from 0 to 1e30, not {spent:?}"))
                .in_parameter("spent")),
        }
    }

    /// A feature that is left out is unknown, and one that is given as empty text is blank.
    pub fn read<N: AsRef<str>, V: AsRef<str>>(
        &self,
        pairs: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Description, Error> {
        let mut description =
            Description { values: vec![Value::Missing; self.columns.len()], ..Description::default() };
        let mut is_given = vec![false; self.columns.len()];
        for (name, text) in pairs {
            let (name, text) = (name.as_ref(), text.as_ref().trim());
            let position = self.positions.get(fold(name).as_ref());
            match position.filter(|&&position| self.columns[position].role.predicts() || fold(name) != DAYS_OPEN) {
                Some(&position) => {
                    is_given[position] = true;
                    self.set(&mut description, position, text)?;
                }
                None if fold(name) == DAYS_OPEN => {
                    // A history may have a column of that name, and no dates.
                    description.days_open =
                        self.days_open(text).or_else(|error| position.map(|_| None).ok_or(error))?;
                }
                None if fold(name) == SHARE_COMPLETE => description.share_complete = share_complete(text)?,
                None => {
                    let features = self.columns.iter().filter(|column| column.role.predicts());
                    let hint = suggest(name, features.map(|column| column.name.as_str()), "features");
                    return Err(Code::UnknownName
                        .because(format!("`{}` is not a feature of this model; {hint}", excerpt(name)))
                        .in_column(name));
                }
            }
        }
        Column::fill_mean_estimate(&self.columns, &mut description.values);
        if let Some(mean) = Column::mean_estimate(&self.columns) {
            let are_given = self
                .columns
                .iter()
                .zip(&is_given)
                .all(|(column, is_given)| *is_given || column.estimate_point.is_none());
            is_given[mean] |= are_given || !description.values[mean].is_missing();
        }
        let is_unknown = |&position: &usize| !is_given[position] && self.columns[position].role.predicts();
        Ok(Description { unknown: (0..self.columns.len()).filter(is_unknown).collect(), ..description })
    }

    fn set(&self, description: &mut Description, position: usize, text: &str) -> Result<(), Error> {
        let column = &self.columns[position];
        if !column.role.predicts() {
            return Ok(());
        }
        // Looking for it is much cheaper than splitting at it.
        let is_range = column.kind == Kind::Number && text.contains("..");
        let value = match is_range.then(|| text.split_once("..")).flatten() {
            Some(ends) => {
                let guess = guess(column, position, ends)?;
                description.guesses.extend((guess.low < guess.high).then_some(guess));
                Value::Number(guess.at(0.0))
            }
            None => read_alone(column, text)?,
        };
        if description.guesses.len() > NumberRange::LIMIT {
            return Err(Code::TooLarge
                .because(format!("more than {} numbers are ranges, which is the limit", NumberRange::LIMIT)));
        }
        let slot = &mut description.values[position];
        *slot = match (std::mem::take(slot), value) {
            (Value::Missing, value) | (value, Value::Missing) => value,
            (Value::Labels(earlier), Value::Labels(more)) => Value::Labels([earlier, more].concat().into()),
            _ => {
                return Err(Code::InvalidValue
                    .because(format!("`{}` is given twice; give it once", column.name))
                    .in_column(&column.name));
            }
        };
        Ok(())
    }

    fn days_open(&self, text: &str) -> Result<Option<f64>, Error> {
        match read_alone(&Column::new(DAYS_OPEN, Kind::Number, Role::Feature), text)?.number() {
            Some(..0.0) => Err(Code::InvalidValue
                .because(format!("`{DAYS_OPEN}` must be zero or more, not {text}"))
                .in_column(DAYS_OPEN)),
            Some(_) if !Column::have_both_dates(&self.columns) => Err(Code::UnknownName
                .because(format!("`{DAYS_OPEN}` needs a history that was uploaded with both `date` and `created`"))
                .in_column(DAYS_OPEN)),
            days => Ok(days),
        }
    }
}

/// Work that has not begun says nothing of its pace, so 0 counts as not given.
fn share_complete(text: &str) -> Result<Option<f64>, Error> {
    let (figure, whole) = text.strip_suffix('%').map_or((text, 1.0), |figure| (figure.trim_end(), 100.0));
    match numbers::parse_either(figure).map(|figure| figure / whole) {
        _ if text.is_empty() => Ok(None),
        Some(share @ 0.0..=1.0) => Ok(Some(share).filter(|share| *share > 0.0)),
        _ => Err(Code::InvalidValue
            .because(format!(
                "`{SHARE_COMPLETE}` must be a share from 0 to 1, such as 0.4 or 40%, not `{}`",
                excerpt(text)
            ))
            .in_parameter(SHARE_COMPLETE)),
    }
}

fn guess(column: &Column, position: usize, (low, high): (&str, &str)) -> Result<NumberRange, Error> {
    match (read_alone(column, low.trim())?.number(), read_alone(column, high.trim())?.number()) {
        (Some(from), Some(to)) if from <= to && !high.starts_with('.') => {
            Ok(NumberRange { column: position, low: from, high: to })
        }
        _ => Err(Code::InvalidValue
            .because(format!(
                "`{}` is `{}..{}`; a range is two numbers, the lower first, such as `30..60`",
                column.name,
                excerpt(low),
                excerpt(high)
            ))
            .in_column(&column.name)),
    }
}

/// One value has no column to settle its spelling, so a comma or a slash counts only where it is certain.
pub fn read_alone(column: &Column, text: &str) -> Result<Value, Error> {
    let with = |decimal, dates| Reading { column, decimal, dates }.read(text);
    let usual = with(Decimal::Point, DateOrder::Dmy);
    let has_rival = column.kind == Kind::Date || column.kind == Kind::Number && text.contains(',');
    let (name, shown) = (&column.name, || excerpt(text));
    match (usual, has_rival.then(|| with(Decimal::Comma, DateOrder::Mdy))) {
        (Ok(usual), Some(Ok(rival))) if usual != rival => {
            let advice = if column.kind == Kind::Date { "as YYYY-MM-DD" } else { "without a comma" };
            Err(Code::Ambiguous
                .because(format!("`{name}` is `{}`, which can be read in two ways; write it {advice}", shown()))
                .in_column(name))
        }
        (Ok(value), _) | (_, Some(Ok(value))) => Ok(value),
        (Err(expected), _) => {
            let may_be_range = column.kind == Kind::Number && (text.contains(['-', '–']) || text.contains(" to "));
            let hint = if may_be_range { "; a range is written as `30..60`" } else { "" };
            Err(Code::InvalidValue
                .because(format!("`{name}` must be {expected}, not `{}`{hint}", shown()))
                .in_column(name))
        }
    }
}
