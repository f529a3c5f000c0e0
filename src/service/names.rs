//! The names that users give to datasets, models, keys and units.

use uuid::Uuid;

use crate::error::{Code, Error, Result};
use crate::history::excerpt;

const MAX_LENGTH: usize = 100;

/// A name must work as a segment of a path, and must not be taken for an id or for `name@version`.
pub fn check(name: &str) -> Result<()> {
    check_line("name", name)?;
    if name.contains(['/', '@']) || [".", ".."].contains(&name) || Uuid::try_parse(name).is_ok() {
        return Err(Code::InvalidValue
            .because("`name` may not hold `/` or `@`, be only dots, or have the form of an id")
            .in_parameter("name"));
    }
    Ok(())
}

pub fn check_line(parameter: &str, text: &str) -> Result<()> {
    if is_line(text) {
        return Ok(());
    }
    let rule = format!("one line of 1 to {MAX_LENGTH} characters, with no space at either end");
    Err(Code::InvalidValue.because(format!("`{parameter}` must be {rule}")).in_parameter(parameter))
}

/// Anything else names nothing, and is not worth a query. Postgres would also refuse a NUL in one.
pub fn is_line(text: &str) -> bool {
    (1..=MAX_LENGTH).contains(&text.chars().count()) && !text.contains(char::is_control) && text.trim() == text
}

pub fn not_found(what: &str, reference: &str) -> Error {
    Code::NotFound.because(format!("there is no {what} `{}`", excerpt(reference)))
}
