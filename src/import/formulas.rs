//! Formulas that have no stored value. A workbook that a program wrote may have those, and their cells read as empty.

use super::table::{IsHeading, Table};
use crate::error::{Code, Error};
use crate::history::list;

const MEND: &str = "open the workbook in a spreadsheet program and save it again";

/// Refuses a table whose main column is mostly such formulas. A sum below a column is not worth a warning.
pub fn check(table: &Table, is_main: IsHeading) -> Result<Option<String>, Error> {
    let mut names = Vec::new();
    for (&place, rows) in table.uncalculated.iter().filter(|(place, _)| **place < table.names.len()) {
        let name = &table.names[place];
        if rows.len() > table.filled(place).count() && is_main(name) {
            let cause = format!("column `{name}` holds formulas with no stored value, as on row {}; {MEND}", rows[0]);
            return Err(Code::UnreadableFile.because(cause).in_column(name));
        }
        names.extend((Some(rows[0]) < table.rows.last().map(|last| last.number)).then_some(name.as_str()));
    }
    Ok((!names.is_empty()).then(|| {
        format!("Formulas with no stored value count as empty, in {}. To have them read, {MEND}.", list(names))
    }))
}
