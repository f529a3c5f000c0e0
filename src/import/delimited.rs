//! CSV and its kin.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::Error;
use super::table::{Row, Table};
use crate::history::fold;

const SEPARATORS: [u8; 4] = *b"|\t;,";
/// How far down the header is looked for.
const TITLE_ROWS: usize = 50;

pub fn read(text: &str, target: &str) -> Result<Table, Error> {
    // The reader counts line feeds only, and rows must be numbered as a spreadsheet shows them.
    let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
    let (separator, titles) = find_header(&text, target);
    let mut reader = reader(&text, separator);
    let mut table = Table::default();
    table.semicolons = separator == b';';
    let mut cells = StringRecord::new();
    let (mut start, mut breaks_in_cells) = (0, 0);
    for index in 0.. {
        if !reader.read_record(&mut cells).map_err(|error| Error::Unreadable(error.to_string()))? {
            break;
        }
        let end = reader.position().byte() as usize;
        let breaks = cells.as_slice().matches('\n').count();
        breaks_in_cells += breaks;
        let number = (reader.position().line() as usize).saturating_sub(breaks_in_cells + 1);
        if breaks > 0 && text[start..end].matches('"').count() % 2 == 1 {
            let line = text[..end - text[start..end].trim_start().len()].matches('\n').count() + 1;
            return Err(Error::Unreadable(format!(
                "a quotation mark on line {line} is not closed, so the rows below it run together; close or remove it"
            )));
        }
        start = end;
        if index == titles {
            let named = cells.len() - cells.iter().rev().take_while(|name| name.trim().is_empty()).count();
            cells.iter().take(named).try_for_each(|name| table.add_column(name).map(drop))?;
        } else if index > titles {
            // Collecting gives a record of the row's own size; a clone would keep the largest row's buffer.
            table.add_row(Row { number, cells: cells.iter().collect() })?;
        }
    }
    Ok(table)
}

/// The separator, and the number of rows above the header. The header is the widest early row that
/// names the target, which tells it from a title and a comma from a decimal comma.
fn find_header(text: &str, target: &str) -> (u8, usize) {
    let target = fold(target);
    let head = &text[..text.floor_char_boundary(4 << 20)];
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        let rows = reader(head, separator).into_records().map_while(Result::ok).take(TITLE_ROWS);
        rows.enumerate().map(move |(index, cells)| (separator, index, cells))
    });
    let best = candidates.max_by_key(|(_, index, cells)| {
        let words = cells.iter().filter(|cell| cell.chars().any(char::is_alphabetic)).count();
        (cells.iter().any(|cell| fold(cell) == target), words, std::cmp::Reverse(*index))
    });
    best.map_or((b',', 0), |(separator, index, _)| (separator, index))
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}
