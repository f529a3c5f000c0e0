//! xlsx, xls and ods, and the choice of their sheet.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsx};
use csv::StringRecord;

use super::archive;
use super::refusals::{MAX_DENSE_CELLS, damaged, too_many_cells};
use super::typed::typed_number;
use crate::error::{Code, Error};
use crate::history::{excerpt, fold, list, suggest};
use crate::import::table::{IsHeading, MAX_BYTES, MAX_COLUMNS, Row, Table, too_many_columns};

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
const MAX_SHEETS: usize = 200;

type Book<'a> = Sheets<Cursor<&'a [u8]>>;
type Cells<'a> = Box<dyn Iterator<Item = Result<((u32, u32), Data), Error>> + 'a>;

/// The sheet that was asked for, and the one that the dataset's first file had.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub asked: Option<&'a str>,
    pub earlier: Option<&'a str>,
}

pub fn begins(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

pub fn read(bytes: &[u8], choice: Choice, is_heading: IsHeading) -> Result<(Table, String), Error> {
    // The library panics on some damaged files.
    catch_unwind(AssertUnwindSafe(|| choose(open(bytes)?, choice, is_heading)))
        .unwrap_or_else(|_| Err(damaged("it is damaged")))
}

fn open(bytes: &[u8]) -> Result<Book<'_>, Error> {
    let file = Cursor::new(bytes);
    if bytes.starts_with(COMPOUND_FILE) {
        let mut options = XlsOptions::default();
        options.max_cells = MAX_DENSE_CELLS;
        let refusal =
            |error| if matches!(error, XlsError::CellLimitExceeded { .. }) { too_many_cells() } else { damaged(error) };
        Xls::new_with_options(file, options).map(Sheets::Xls).map_err(refusal)
    } else if archive::inspect(bytes)? {
        Ods::new(file).map(Sheets::Ods).map_err(damaged)
    } else {
        Xlsx::new(file).map(Sheets::Xlsx).map_err(damaged)
    }
}

/// With no sheet named, takes the one that has the expected header.
fn choose(mut book: Book, choice: Choice, is_heading: IsHeading) -> Result<(Table, String), Error> {
    let sheets: Vec<_> =
        book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    let named = |name: &str| sheets.iter().find(|sheet| fold(&sheet.name) == fold(name));
    if let Some(sheet) = choice.asked.or(choice.earlier).and_then(named) {
        return Ok((Table::from_rows(rows(cells(&mut book, &sheet.name)?), is_heading)?, sheet.name.clone()));
    }
    if let Some(asked) = choice.asked {
        let hint = suggest(asked, sheets.iter().map(|sheet| sheet.name.as_str()), "sheets");
        return Err(Code::UnknownName
            .because(format!("`sheet` names `{}`, which the workbook does not have; {hint}", excerpt(asked))));
    }
    let (mut fitting, mut filled) = (Vec::new(), Vec::new());
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible).take(MAX_SHEETS) {
        let head =
            Table::from_rows(rows(cells(&mut book, &sheet.name)?).take(crate::import::table::TITLE_ROWS), is_heading)?;
        if !head.rows.is_empty() {
            filled.push(sheet.name.as_str());
            fitting.extend(head.names.iter().any(|name| is_heading(name)).then_some(sheet.name.as_str()));
        }
    }
    match if fitting.is_empty() { filled } else { fitting }.as_slice() {
        [] => Err(Code::UnreadableFile.because("no sheet of the workbook has a header with rows below it")),
        [only] => choose(book, Choice { asked: Some(only), earlier: None }, is_heading),
        several => Err(Code::Ambiguous
            .because(format!("the data could be in any of the sheets {}", list(several.iter().copied())))
            .remedy("sheet", "", "to say which")),
    }
}

/// A sheet's cells, row by row. Those of xlsx are streamed, so that a limit is met before the rest is read.
fn cells<'a>(book: &'a mut Book, sheet: &str) -> Result<Cells<'a>, Error> {
    if let Sheets::Xlsx(book) = book {
        let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
        let cells = std::iter::from_fn(move || reader.next_cell().map_err(damaged).transpose());
        return Ok(Box::new(cells.map(|cell| cell.map(|cell| (cell.get_position(), cell.get_value().clone().into())))));
    }
    let range = book.worksheet_range(sheet).map_err(damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    let rows = range.into_rows().zip(top..);
    Ok(Box::new(rows.flat_map(move |(cells, row)| {
        cells.into_iter().zip(left..).map(move |(cell, column)| Ok(((row, column), cell)))
    })))
}

fn rows(cells: Cells) -> impl Iterator<Item = Result<Row, Error>> {
    let mut cells = cells.filter(|cell| !matches!(cell, Ok((_, Data::Empty)))).peekable();
    let mut bytes = 0;
    std::iter::from_fn(move || {
        let number = cells.peek()?.as_ref().map_or(0, |((row, _), _)| *row);
        let mut row = Row { number: number as usize + 1, cells: StringRecord::new() };
        while let Some(cell) = cells.next_if(|cell| cell.as_ref().map_or(true, |((own, _), _)| *own == number)) {
            let (column, text) = match cell {
                Ok(((_, column), _)) if column as usize >= MAX_COLUMNS => return Some(Err(too_many_columns())),
                Ok(((_, column), _)) if (column as usize) < row.cells.len() => {
                    return Some(Err(damaged("its cells are out of order")));
                }
                Ok(((_, column), cell)) => (column as usize, text(cell)),
                Err(error) => return Some(Err(error)),
            };
            // Cells can share one long string.
            bytes += text.len();
            if bytes > 2 * MAX_BYTES {
                return Some(Err(too_many_cells()));
            }
            (row.cells.len()..column).for_each(|_| row.cells.push_field(""));
            row.cells.push_field(&text);
        }
        Some(Ok(row))
    })
}

/// A cell as a CSV would hold it.
fn text(cell: Data) -> String {
    match cell {
        Data::Float(number) => typed_number(&number.to_string()).into_owned(),
        // A time with no day is a length of time too: `1:30`.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            format!("{}s", (time.as_f64() * 86_400.0).round())
        }
        Data::DateTime(time) => time.as_datetime().map_or_else(|| time.to_string(), |time| time.date().to_string()),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text,
        other => other.to_string(),
    }
}
