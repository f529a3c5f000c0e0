//! xlsx, xls and ods, and the choice of their sheet.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{
    Data, DataRef, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsx,
    XlsxCellFormulaMetadataRecord,
};
use csv::StringRecord;

use super::refusals::{MAX_DENSE_CELLS, damaged, too_large_a_workbook};
use super::typed::typed_number;
use super::{archive, shared_strings};
use crate::error::{Code, Error};
use crate::history::{excerpt, fold, list, suggest};
use crate::import::table::{IsHeading, MAX_BYTES, MAX_COLUMNS, MAX_ROWS, Row, TITLE_ROWS, Table, too_many_columns};
use crate::values::{dates, is_duration, is_number};

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
const MAX_SHEETS: usize = 200;
/// A sheet with no more rows only shows how another is to be filled in.
const EXAMPLE_ROWS: usize = 3;
/// Days from 1900. Nobody means a date this early, so it is a length of time that is shown as `h:mm`.
const LONGEST_DURATION: f64 = 3_650.0;

type Book<'a> = Sheets<Cursor<&'a [u8]>>;
/// For each column, the rows in which a formula has no stored value. A program that writes a workbook may leave those out.
type Uncalculated = RefCell<BTreeMap<usize, Vec<usize>>>;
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
        shared_strings::check(bytes)?;
        let mut options = XlsOptions::default();
        options.max_cells = MAX_DENSE_CELLS;
        let refusal = |error| {
            if matches!(error, XlsError::CellLimitExceeded { .. }) { too_large_a_workbook() } else { damaged(error) }
        };
        Xls::new_with_options(file, options).map(Sheets::Xls).map_err(refusal)
    } else if archive::inspect(bytes)? {
        Ods::new(file).map(Sheets::Ods).map_err(damaged)
    } else {
        Xlsx::new(file).map(Sheets::Xlsx).map_err(damaged)
    }
}

/// With no sheet named, takes the one that is most like a table of data with the expected header.
fn choose(mut book: Book, choice: Choice, is_heading: IsHeading) -> Result<(Table, String), Error> {
    let sheets: Vec<_> =
        book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    let named = |name: &str| sheets.iter().find(|sheet| fold(&sheet.name) == fold(name));
    if let Some(sheet) = choice.asked.or(choice.earlier).and_then(named) {
        let uncalculated = RefCell::default();
        let mut table = Table::from_rows(rows(cells(&mut book, &sheet.name, &uncalculated)?), is_heading)?;
        table.uncalculated = uncalculated.into_inner();
        return Ok((table, sheet.name.clone()));
    }
    if let Some(asked) = choice.asked {
        let hint = suggest(asked, sheets.iter().map(|sheet| sheet.name.as_str()), "sheets");
        return Err(Code::UnknownName
            .because(format!("`sheet` names `{}`, which the workbook does not have; {hint}", excerpt(asked))));
    }
    let mut ranked = Vec::new();
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible).take(MAX_SHEETS) {
        let unused = RefCell::default();
        let head = Table::from_rows(rows(cells(&mut book, &sheet.name, &unused)?).take(TITLE_ROWS), is_heading)?;
        ranked.extend((!head.rows.is_empty()).then(|| (rank(&head, is_heading), sheet.name.as_str())));
    }
    let best = ranked.iter().map(|(rank, _)| *rank).max();
    let fitting: Vec<_> = ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, name)| name).collect();
    match fitting.as_slice() {
        [] => Err(Code::UnreadableFile.because("no sheet of the workbook has a header with rows below it")),
        [only] => choose(book, Choice { asked: Some(only), earlier: None }, is_heading),
        several => Err(Code::Ambiguous
            .because(format!("the data could be in any of the sheets {}", list(several.iter().copied())))
            .choose("sheet", several.iter().copied())),
    }
}

/// A dictionary of the columns has the expected name too, in a row that passes for its header. But it has words below
/// that name, and the data has figures.
fn rank(head: &Table, is_heading: IsHeading) -> (bool, bool, bool) {
    let is_figure = |cell: &&str| is_number(cell) || is_duration(cell) || dates::is_date(cell);
    let holds_figures = |place: usize| 2 * head.filled(place).filter(is_figure).count() > head.filled(place).count();
    let expected: Vec<_> = (0..head.names.len()).filter(|&place| is_heading(&head.names[place])).collect();
    (expected.iter().any(|&place| holds_figures(place)), !expected.is_empty(), head.rows.len() > EXAMPLE_ROWS)
}

/// A sheet's cells, row by row. Those of xlsx are streamed, so that a limit is met before the rest is read.
fn cells<'a>(book: &'a mut Book, sheet: &str, uncalculated: &'a Uncalculated) -> Result<Cells<'a>, Error> {
    if let Sheets::Xlsx(book) = book {
        let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
        let cells = std::iter::from_fn(move || reader.next_cell_with_formula_metadata().map_err(damaged).transpose());
        return Ok(Box::new(cells.map(|cell| {
            let XlsxCellFormulaMetadataRecord { pos: (row, column), value, formula } = cell?;
            if formula.is_some() && value == DataRef::Empty && (column as usize) < MAX_COLUMNS {
                let mut uncalculated = uncalculated.borrow_mut();
                let rows = uncalculated.entry(column as usize).or_default();
                rows.extend((rows.len() < MAX_ROWS).then_some(row as usize + 1));
            }
            Ok(((row, column), value.into()))
        })));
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
                return Some(Err(too_large_a_workbook()));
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
        Data::DateTime(time) if time.is_duration() || time.as_f64() < LONGEST_DURATION => {
            format!("{}s", (time.as_f64() * 86_400.0).round())
        }
        Data::DateTime(time) => time.as_datetime().map_or_else(|| time.to_string(), |time| time.date().to_string()),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text,
        other => other.to_string(),
    }
}
