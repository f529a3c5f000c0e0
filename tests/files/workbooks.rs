use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Workbook};
use zip::write::SimpleFileOptions;

use crate::same_history::{gives_the_same, rows};
use crate::{efforts, read, refused};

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
