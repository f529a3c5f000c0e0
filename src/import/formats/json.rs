//! JSON: flat objects in a list, in `{"projects": [...]}`, or one a line.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::typed::typed_number;
use crate::error::{Code, Error};
use crate::history::excerpt;
use crate::import::table::{MAX_ROW_BYTES, Row, Table, too_long_a_row};

const SHAPE: &str = r#"a list of projects, such as [{"size": 40, "effort": 212}]"#;

/// Whether the text starts as JSON does, and not as a header such as `[size],[effort]`.
pub fn begins(text: &str) -> bool {
    let mut marks = text.chars().filter(|mark| !mark.is_whitespace());
    matches!((marks.next(), marks.next()), (Some('['), Some('{' | '[' | ']')) | (Some('{'), Some('"' | '}')))
}

pub fn begins_below_a_remark(text: &str) -> bool {
    text.starts_with(['/', '#', '`']) && text.split_once('\n').is_some_and(|(_, rest)| begins(rest))
}

pub fn read(text: &str) -> Result<Table, Error> {
    #[derive(Deserialize)]
    struct Wrapped<'a> {
        #[serde(borrow)]
        projects: &'a RawValue,
    }
    let unreadable = |error| Code::UnreadableFile.because(format!("the JSON must be {SHAPE}: {error}"));
    let list = match serde_json::from_str::<Wrapped>(text).ok().filter(|_| text.trim_start().starts_with('{')) {
        Some(wrapped) => wrapped.projects.get(),
        None if text.trim_start().starts_with('[') => text,
        None => {
            let mut table = Table::default();
            for (project, number) in serde_json::Deserializer::from_str(text).into_iter().zip(1..) {
                add_project(&mut table, number, project.map_err(unreadable)?)?;
            }
            return Ok(table);
        }
    };
    let mut refusal = None;
    let mut parser = serde_json::Deserializer::from_str(list);
    let table = parser.deserialize_seq(Rows(&mut refusal)).and_then(|table| parser.end().map(|()| table));
    table.map_err(|error| refusal.unwrap_or_else(|| unreadable(error)))
}

/// A JSON value as the text that a CSV cell would hold, so that both are read alike.
/// An object, or a list that holds more than plain values, has none.
pub fn as_cell(value: &RawValue) -> Option<Cow<'_, str>> {
    let raw = value.get();
    match raw.as_bytes().first()? {
        b'{' => None,
        b'n' => Some("".into()),
        b'"' => serde_json::from_str::<String>(raw).ok().map(Cow::from),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(raw).ok()?;
            let plain = |item: &RawValue| {
                (!item.get().starts_with('[')).then(|| as_cell(item).map(|cell| cell + ";"))?.map(Cow::into_owned)
            };
            items.into_iter().map(plain).collect::<Option<String>>().map(Cow::from)
        }
        _ => Some(raw.into()),
    }
}

/// The name and cell of one feature in a question.
pub fn as_feature(name: &str, value: &RawValue) -> Result<(String, String), Error> {
    let nested = || {
        Code::InvalidValue.because(format!("`{}` is nested; give a number, text or a list of labels", excerpt(name)))
    };
    Ok((name.to_owned(), as_cell(value).ok_or_else(nested)?.into_owned()))
}

/// Reads one project at a time, so that a limit is met before the rest is parsed.
struct Rows<'a>(&'a mut Option<Error>);

impl<'de> Visitor<'de> for Rows<'_> {
    type Value = Table;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut projects: A) -> Result<Table, A::Error> {
        let mut table = Table::default();
        let mut number = 0;
        while let Some(project) = projects.next_element()? {
            number += 1;
            if let Err(error) = add_project(&mut table, number, project) {
                *self.0 = Some(error);
                return Err(serde::de::Error::custom("refused"));
            }
        }
        Ok(table)
    }
}

fn add_project(table: &mut Table, number: usize, project: &RawValue) -> Result<(), Error> {
    if project.get().len() > MAX_ROW_BYTES {
        return Err(too_long_a_row(number));
    }
    let fields: IndexMap<String, &RawValue> = serde_json::from_str(project.get()).map_err(|_| {
        Code::UnreadableFile.because(format!("the JSON must be {SHAPE}, and project {number} is not such an object"))
    })?;
    let mut cells = Vec::new();
    for (name, value) in fields.iter().filter(|(name, _)| !name.trim().is_empty()) {
        let column = table.position(name).map_or_else(|| table.add_column(name), Ok)?;
        if cells.len() <= column {
            cells.resize(column + 1, Cow::from(""));
        }
        let is_number = value.get().starts_with(|mark: char| mark == '-' || mark.is_ascii_digit());
        cells[column] = if is_number { Some(typed_number(value.get())) } else { as_cell(value) }.ok_or_else(|| {
            let name = excerpt(name);
            Code::UnreadableFile
                .because(format!("project {number}: `{name}` is nested; give a number, text or a list of labels"))
        })?;
    }
    table.add_row(Row { number, cells: cells.iter().collect() })
}
