//! HTML and XML. Jira's export for Excel is a page with a table, though its name ends in `.xls`.

use csv::StringRecord;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::refusals::not_a_table;
use crate::error::{Code, Error};
use crate::import::table::{
    IsHeading, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Row, TITLE_ROWS, Table, too_many_cells, too_many_columns,
    too_many_rows,
};

const OPENINGS: [&str; 9] = ["<?xml", "<!doc", "<!--", "<html", "<head", "<meta", "<body", "<table", "<rss"];
/// These part the words on either side of them.
const BREAKS: [&[u8]; 6] = [b"br", b"p", b"div", b"li", b"td", b"th"];
/// How far down a file says what it is.
const HEAD_BYTES: usize = 4_096;

pub fn begins(text: &str) -> bool {
    OPENINGS.iter().any(|tag| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)))
}

/// Takes the table with the most cells. Jira has small ones above and below it.
pub fn read(text: &str, is_heading: IsHeading) -> Result<Table, Error> {
    if text[..text.floor_char_boundary(HEAD_BYTES)].contains("<rss") {
        return Err(Code::UnreadableFile.because(
            "the file is Jira's export as XML, which is not read; in Jira's search, choose Export and then CSV (all fields)",
        ));
    }
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut page = Page::default();
    for Ok(token) in Tokenizer::new_with_emitter(text, emitter) {
        match token {
            Token::StartTag(tag) => page.open(&tag)?,
            Token::EndTag(tag) => page.close(&tag.name)?,
            Token::String(text) if !page.is_in_code => page.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.end_table()?;
    let rows = Some(page.largest).filter(|rows| rows.len() > 1).ok_or_else(not_a_table)?;
    Table::from_rows(rows.into_iter().zip(1..).map(|(cells, number)| Ok(Row { number, cells })), is_heading)
}

/// A table inside a cell is only text of that cell.
#[derive(Default)]
struct Page {
    largest: Vec<StringRecord>,
    largest_size: usize,
    rows: Vec<StringRecord>,
    row: StringRecord,
    /// Its text, and the number of columns that it spans.
    cell: Option<(String, usize)>,
    /// How many the page has had, up to here and up to this table.
    cells: usize,
    cells_before: usize,
    depth: usize,
    is_in_code: bool,
}

impl Page {
    fn open(&mut self, tag: &StartTag<()>) -> Result<(), Error> {
        match tag.name.as_slice() {
            b"table" => self.depth += 1,
            b"style" | b"script" => self.is_in_code = true,
            b"tr" if self.depth == 1 => self.end_row()?,
            b"td" | b"th" if self.depth == 1 => {
                self.end_cell()?;
                let span = tag.attributes.get(b"colspan".as_slice());
                let span = span.and_then(|span| str::from_utf8(span).ok()?.parse().ok());
                self.cell = Some((String::new(), span.unwrap_or(1usize).clamp(1, MAX_COLUMNS)));
            }
            name if BREAKS.contains(&name) => self.write(" "),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &[u8]) -> Result<(), Error> {
        match name {
            b"table" if self.depth > 1 => self.depth -= 1,
            b"table" => self.end_table()?,
            b"style" | b"script" => self.is_in_code = false,
            b"td" | b"th" if self.depth == 1 => self.end_cell()?,
            name if BREAKS.contains(&name) => self.write(" "),
            _ => {}
        }
        Ok(())
    }

    fn write(&mut self, text: &str) {
        self.cell.iter_mut().for_each(|(cell, _)| cell.push_str(text));
    }

    fn end_cell(&mut self) -> Result<(), Error> {
        let Some((text, span)) = self.cell.take() else { return Ok(()) };
        self.row.push_field(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        (1..span).for_each(|_| self.row.push_field(""));
        self.cells += span;
        match () {
            () if self.row.len() > MAX_COLUMNS => Err(too_many_columns()),
            () if self.cells > MAX_CELLS => Err(too_many_cells()),
            () => Ok(()),
        }
    }

    fn end_row(&mut self) -> Result<(), Error> {
        self.end_cell()?;
        if !self.row.as_slice().is_empty() {
            self.rows.push(self.row.iter().collect());
        }
        self.row.clear();
        if self.rows.len() > MAX_ROWS + TITLE_ROWS { Err(too_many_rows()) } else { Ok(()) }
    }

    fn end_table(&mut self) -> Result<(), Error> {
        self.end_row()?;
        let (rows, size) = (std::mem::take(&mut self.rows), self.cells - self.cells_before);
        if size > self.largest_size {
            (self.largest, self.largest_size) = (rows, size);
        }
        (self.depth, self.cells_before) = (0, self.cells);
        Ok(())
    }
}
