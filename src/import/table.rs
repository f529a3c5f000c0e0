//! A file's cells as text, before anything is decided about them.

use std::collections::HashMap;

use csv::StringRecord;

use super::Error;
use crate::history::fold;

pub const MAX_BYTES: usize = 100 * 1024 * 1024;
pub const MAX_ROWS: usize = 1_000_000;
pub const MAX_COLUMNS: usize = 2_000;
/// A full file reaches [`MAX_BYTES`] first. This stops one with short rows from taking gigabytes.
pub const MAX_CELLS: usize = 60_000_000;
const MAX_NAME_LENGTH: usize = 500;

#[derive(Debug, Default)]
pub struct Table {
    pub names: Vec<String>,
    pub rows: Vec<Row>,
    /// Whether semicolons separated the cells.
    pub semicolons: bool,
    positions: HashMap<String, usize>,
}

#[derive(Debug)]
pub struct Row {
    /// As a spreadsheet numbers it; in JSON, the project's place in the list.
    pub number: usize,
    pub cells: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("").trim()
    }
}

impl Table {
    pub fn add_column(&mut self, name: &str) -> Result<usize, Error> {
        let position = self.names.len();
        if position == MAX_COLUMNS {
            return Err(Error::TooLarge("the file has more than 2,000 columns, which is the limit".into()));
        }
        if name.chars().count() > MAX_NAME_LENGTH {
            let column = position + 1;
            return Err(Error::TooLarge(format!(
                "the name of column {column} passes the limit of {MAX_NAME_LENGTH} characters"
            )));
        }
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if !name.is_empty() && self.positions.insert(fold(&name).into_owned(), position).is_some() {
            return Err(Error::Ambiguous(format!("two columns are named `{name}`; rename or remove one")));
        }
        self.names.push(name);
        Ok(position)
    }

    /// Adds a row, unless it is empty.
    pub fn add_row(&mut self, row: Row) -> Result<(), Error> {
        if row.cells.iter().all(|cell| cell.trim().is_empty()) {
            return Ok(());
        }
        if self.rows.len() == MAX_ROWS {
            return Err(Error::TooLarge("the file has more than 1,000,000 rows, which is the limit".into()));
        }
        if (self.rows.len() + 1) * self.names.len() > MAX_CELLS {
            return Err(Error::TooLarge("the file's rows times its columns pass the limit of 60,000,000".into()));
        }
        self.rows.push(row);
        Ok(())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(fold(name).as_ref()).copied()
    }

    /// The position of the column that an option names.
    pub fn require(&self, option: &str, name: &str) -> Result<usize, Error> {
        self.position(name).ok_or_else(|| {
            let hint = suggest(name, self.names.iter().map(String::as_str), "columns");
            Error::UnknownName(format!(
                "`{option}` names `{}`, which is not a column of the file; {hint}",
                excerpt(name)
            ))
        })
    }

    /// The cells of a column that hold something.
    pub fn filled(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.cell(column)).filter(|cell| !super::cell::is_blank(cell))
    }
}

/// Points to the known name nearest to a wrong one, or lists the first few.
pub fn suggest<'a>(wrong: &str, known: impl Iterator<Item = &'a str> + Clone, what: &str) -> String {
    const LISTED: usize = 20;
    let wrong = fold(&excerpt(wrong)).into_owned();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&wrong, &fold(name));
    match known.clone().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness >= 0.5 => format!("did you mean `{name}`?"),
        Some(_) => {
            let names: Vec<_> = known.clone().take(LISTED).map(|name| format!("`{}`", excerpt(name))).collect();
            let more = if known.count() > LISTED { " and more" } else { "" };
            format!("the {what} are {}{more}", names.join(", "))
        }
        None => format!("there are no {what}"),
    }
}

/// As much of a user's text as a message needs.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
