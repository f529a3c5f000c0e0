use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Workbook};
use zip::write::SimpleFileOptions;

use crate::same_history::{gives_the_same, rows};
use crate::{efforts, read, refused, warns};

pub const SAVED: [&[u8]; 3] =
    [include_bytes!("fixtures/bids.xlsx"), include_bytes!("fixtures/bids.xls"), include_bytes!("fixtures/bids.ods")];

#[test]
fn each_kind_of_workbook_gives_the_same() {
    gives_the_same(SAVED);
}

/// Each named sheet holds the history, below a title and in from the edge.
fn book(sheets: &[&str]) -> Vec<u8> {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Read me").unwrap().write_column(0, 0, ["About", "Our bids"]).unwrap();
    for name in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap().write(1, 1, "Bids of 2025").unwrap();
        for (cells, row) in rows().zip(3..) {
            sheet.write_row(row, 1, cells).unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

#[test]
fn the_sheet_is_the_one_that_fits_or_the_one_asked_for() {
    gives_the_same([book(&["Bids"])]);
    refused(book(&["2024", "2025"]), "", "`2024`, `2025`");
    refused(book(&["Bids"]), "sheet=Bid", "did you mean `Bids`");
    assert_eq!(read(book(&["Old", "New"]), "sheet=new").dialect.sheet.unwrap(), "New");
}

#[test]
fn typed_cells_are_not_in_doubt() {
    let mut book = Workbook::new();
    let sheet = book
        .add_worksheet()
        .write_row(0, 0, ["share", "effort"])
        .unwrap()
        .write_column(1, 0, ["0,5", "1,5", "2,5"])
        .unwrap();
    sheet.write(1, 1, 1.125).unwrap();
    sheet.write_with_format(2, 1, 1.25, &Format::new().set_num_format("[h]:mm")).unwrap();
    sheet.write_with_format(3, 1, 0.0625, &Format::new().set_num_format("h:mm")).unwrap();
    assert_eq!(efforts(&read(book.save_to_buffer().unwrap(), "")), [1.125, 30.0, 1.5]);
}

pub fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_small_workbook_that_unpacks_past_the_limits_is_refused() {
    let packed = zipped(&[("xl/sharedStrings.xml", &vec![b' '; 101 << 20])]);
    assert!(packed.len() < 1 << 20);
    refused(packed, "", "100 MB");

    let repeated = r#"<table:table><table:table-row table:number-rows-repeated="1000000">
        <table:table-cell table:number-columns-repeated="1000" office:value="1"/></table:table-row></table:table>"#;
    refused(zipped(&[("content.xml", repeated.as_bytes())]), "", "10,000,000 cells");

    let (mut shared, long) = (Workbook::new(), "x".repeat(32_000));
    shared.add_worksheet().write(0, 0, "effort").unwrap().write_column(1, 0, vec![long.as_str(); 7_000]).unwrap();
    refused(shared.save_to_buffer().unwrap(), "", "200 MB");

    let mut sparse = Workbook::new();
    sparse.add_worksheet().write(0, 0, "effort").unwrap().write(1_000_000, 16_000, 1).unwrap();
    refused(sparse.save_to_buffer().unwrap(), "", "2,000 columns");
}

#[test]
fn what_is_no_table_is_named_so() {
    refused(zipped(&[("word/document.xml", b"<a/>")]), "", "not a workbook");
    refused(&SAVED[0][..500], "", "not a workbook");
    refused("%PDF-1.7\n", "", "not a table");
    refused("<!DOCTYPE html><p>Sign in", "", "not a table");
}

#[test]
fn the_sheet_that_describes_the_columns_is_not_the_data() {
    let mut book = Workbook::new();
    let about = [
        ["Column", "Kind", "Meaning"],
        ["size", "Ratio", "Function points"],
        ["effort", "Ratio", "Hours worked"],
        ["team", "Nominal", "Who"],
    ];
    book.add_worksheet().write_row_matrix(0, 0, about).unwrap();
    book.add_worksheet().write_row(0, 0, ["size", "effort"]).unwrap().write_row_matrix(1, 0, [[1, 5], [2, 9]]).unwrap();
    let book = book.save_to_buffer().unwrap();
    assert_eq!([efforts(&read(&book, "")), efforts(&read(&book, "target=effort"))], [[5.0, 9.0]; 2]);
}

#[test]
fn a_clock_format_may_hide_whole_days() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().write(0, 0, "effort").unwrap();
    sheet.write_column_with_format(1, 0, [0.25, 1.25, 100.0], &Format::new().set_num_format("h:mm")).unwrap();
    assert_eq!(efforts(&read(book.save_to_buffer().unwrap(), "")), [6.0, 30.0, 2400.0]);
}

/// A workbook whose formulas were never worked out. Its cells are numbers, or formulas that start with `=`.
fn uncalculated(rows: &[[&str; 2]]) -> Vec<u8> {
    let cell = |text: &str| {
        text.strip_prefix('=').map_or(format!("<c><v>{text}</v></c>"), |formula| format!("<c><f>{formula}</f><v/></c>"))
    };
    let header = ["size", "effort"].map(|name| format!("<c t='inlineStr'><is><t>{name}</t></is></c>")).concat();
    let rows: String = rows.iter().map(|row| format!("<row>{}</row>", row.map(cell).concat())).collect();
    let (mut book, mut archive) = (Workbook::new(), zip::ZipWriter::new(Cursor::new(Vec::new())));
    book.add_worksheet();
    let mut empty = zip::ZipArchive::new(Cursor::new(book.save_to_buffer().unwrap())).unwrap();
    for index in 0..empty.len() {
        let part = empty.by_index(index).unwrap();
        if part.name_raw() != b"xl/worksheets/sheet1.xml" {
            archive.raw_copy_file(part).unwrap();
        }
    }
    archive.start_file("xl/worksheets/sheet1.xml", SimpleFileOptions::default()).unwrap();
    write!(archive, "<worksheet><sheetData><row>{header}</row>{rows}</sheetData></worksheet>").unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_formula_with_no_stored_value_is_named() {
    refused(
        uncalculated(&[["1", "=A2*8"], ["2", "=A3*8"]]),
        "",
        "`effort` holds formulas with no stored value, as on row 2",
    );
    warns(&read(uncalculated(&[["=1+1", "5"], ["3", "9"]]), ""), "no stored value count as empty, in `size`");
    assert!(
        read(uncalculated(&[["1", "5"], ["3", "9"], ["=SUM(A2:A3)", "=SUM(B2:B3)"]]), "").findings.warnings.is_empty()
    );
}

/// An xls file in which so many cells point to one string of 30,000 characters, which runs over several records.
fn sharing_one_string(cells: u16) -> Vec<u8> {
    let record = |kind: u16, data: &[u8]| [&kind.to_le_bytes(), &(data.len() as u16).to_le_bytes(), data].concat();
    let beginning = |kind: u8| record(0x0809, &[&[0, 6, kind, 0][..], &[0; 12]].concat());
    let first = [&[0; 8][..], &30_000u16.to_le_bytes(), &[0], &[b'x'; 6_000]].concat();
    let more = record(0x003C, &[&[0][..], &[b'x'; 8_000]].concat()).repeat(3);
    let globals = |sheet: usize| {
        let name = record(0x0085, &[&(sheet as u32).to_le_bytes()[..], &[0, 0, 1, 0, b'a']].concat());
        [beginning(5), name, record(0x00FC, &first), more.clone(), record(0x000A, &[])].concat()
    };
    let cells = (0..cells).flat_map(|row| record(0x00FD, &[&row.to_le_bytes()[..], &[0; 8]].concat()));
    let stream = [globals(globals(0).len()), beginning(16), cells.collect(), record(0x000A, &[])].concat();
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn an_xls_file_cannot_multiply_a_shared_string_past_the_limit() {
    refused(sharing_one_string(3), "", "the name of column 1 passes the limit");
    let file = sharing_one_string(60_000);
    assert!(file.len() < 1 << 20);
    refused(file, "", "200 MB");
}
