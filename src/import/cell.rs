//! One cell's text as a value. Files, URLs and JSON all come through here, so they agree.

use super::dates::{self, DateOrder};
use super::numbers::{self, Decimal};
use crate::history::Value;

pub const LABEL_MARKS: [char; 3] = [',', ';', '|'];
const BLANKS: [&str; 9] = ["", "?", "-", "–", "—", "n/a", "#n/a", "null", "nan"];

/// A column's kind, with its spelling settled.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    Number(Decimal),
    Date(DateOrder),
    Text,
    Labels,
}

impl Reading {
    /// The value, or what the text failed to be.
    pub fn read(self, text: &str) -> Result<Value, &'static str> {
        if is_blank(text) {
            return Ok(Value::Missing);
        }
        match self {
            Self::Number(decimal) => numbers::parse(text, decimal).map(Value::Number).ok_or("a number"),
            Self::Date(order) => dates::parse_declared(text, order).map(Value::Number).ok_or("a date"),
            Self::Text => Ok(Value::Text(text.into())),
            Self::Labels => Ok(Value::Labels(labels(text).map(Box::from).collect())),
        }
    }
}

pub fn is_blank(text: &str) -> bool {
    text.len() <= 4 && BLANKS.iter().any(|blank| text.eq_ignore_ascii_case(blank))
}

pub fn labels(text: &str) -> impl Iterator<Item = &str> {
    text.split(LABEL_MARKS).map(str::trim).filter(|label| !label.is_empty())
}
