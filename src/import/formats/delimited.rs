//! CSV and its kin.

use std::cmp::Reverse;
use std::io::{Read, Take};

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::error::{Code, Error};
use crate::import::table::{
    IsHeading, MAX_COLUMNS, MAX_ROW_BYTES, Row, TITLE_ROWS, Table, find_header, too_long_a_row, too_many_columns,
};

/// Of two that fit equally well, the later is taken.
const SEPARATORS: [u8; 4] = *b"|,\t;";

pub fn read(text: &str, is_heading: IsHeading) -> Result<Table, Error> {
    let head = &text[..text.floor_char_boundary(4 << 20)];
    let separator = SEPARATORS.into_iter().max_by_key(|separator| fit(head, *separator, is_heading)).unwrap_or(b',');
    let mut rows = Rows { text, reader: reader(text, separator), cells: StringRecord::new(), breaks_in_cells: 0 };
    let mut table = Table::from_rows(std::iter::from_fn(|| rows.next().transpose()), is_heading)?;
    table.semicolons = separator == b';' && table.names.len() > 1;
    Ok(table)
}

/// The right separator gives a header with an expected name, and rows that are as wide as it.
/// That tells a comma between cells from a decimal comma, and from those in prose.
fn fit(head: &str, separator: u8, is_heading: IsHeading) -> (bool, bool, usize, Reverse<usize>) {
    let records = reader(head, separator).into_records().map_while(Result::ok).map(|cells| Row { number: 0, cells });
    let rows: Vec<_> = records.filter(|row| row.filled().next().is_some()).take(TITLE_ROWS).collect();
    let Some(place) = find_header(&rows, is_heading) else { return (false, false, 0, Reverse(0)) };
    let (width, below) = (rows[place].cells.len(), &rows[place + 1..]);
    let is_even = width > 1
        && 2 * below.iter().filter(|row| row.cells.len().abs_diff(width) <= 1 && row.cells.len() > 1).count()
            > below.len();
    (rows[place].has_heading(is_heading), is_even, rows[place].names().count(), Reverse(place))
}

fn reader(text: &str, separator: u8) -> Reader<Take<&[u8]>> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes().take(u64::MAX))
}

struct Rows<'a> {
    text: &'a str,
    reader: Reader<Take<&'a [u8]>>,
    cells: StringRecord,
    breaks_in_cells: usize,
}

impl Rows<'_> {
    /// Has the text seem to end where a row would pass its limit, between two characters.
    fn allow_one_row(&mut self) {
        let unread = self.reader.get_mut();
        let here = self.text.len() - unread.get_ref().len();
        let end = (here + MAX_ROW_BYTES..).find(|end| *end >= self.text.len() || self.text.is_char_boundary(*end));
        unread.set_limit(end.map_or(0, |end| end - here) as u64);
    }

    fn next(&mut self) -> Result<Option<Row>, Error> {
        let start = self.reader.position().byte() as usize;
        self.allow_one_row();
        let has_row = self
            .reader
            .read_record(&mut self.cells)
            .map_err(|error| Code::UnreadableFile.because(error.to_string()))?;
        let (end, breaks) = (self.reader.position().byte() as usize, self.cells.as_slice().matches('\n').count());
        let raw = self.text.get(start..end).unwrap_or_default();
        if breaks > 0 && raw.matches('"').count() % 2 == 1 {
            let line = self.text[..end - raw.trim_start().len()].matches('\n').count() + 1;
            return Err(Code::UnreadableFile.because(format!(
                "a quotation mark on line {line} is not closed, so the rows below it run together; close or remove it"
            )));
        }
        if self.cells.iter().skip(2 * MAX_COLUMNS).any(|cell| !cell.is_empty()) {
            return Err(too_many_columns());
        }
        if self.reader.get_ref().limit() == 0 {
            return Err(too_long_a_row(self.reader.position().line() as usize - self.breaks_in_cells - breaks));
        }
        if !has_row {
            return Ok(None);
        }
        self.breaks_in_cells += breaks;
        let number = (self.reader.position().line() as usize).saturating_sub(self.breaks_in_cells + 1);
        // Collecting gives a record of the row's own size; a clone would keep the largest row's buffer.
        Ok(Some(Row { number, cells: self.cells.iter().take(2 * MAX_COLUMNS).collect() }))
    }
}
