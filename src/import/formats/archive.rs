//! Checks what a zipped workbook would unpack to, before its reader takes it all into memory.

use std::io::{self, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::refusals::{MAX_DENSE_CELLS, damaged};
use crate::error::{Code, Error};
use crate::import::MAX_BYTES;

/// The XML of a sheet takes several times the bytes of the same cells as CSV.
const MAX_UNPACKED: u64 = 4 * MAX_BYTES as u64;
const OPEN_DOCUMENT: &str = "content.xml";

/// Refuses an archive that is too large unpacked, and tells whether it is an OpenDocument.
pub fn inspect(bytes: &[u8]) -> Result<bool, Error> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut left = MAX_UNPACKED;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let is_sheet = part.name_raw().starts_with(b"xl/worksheets/") || part.name_raw() == OPEN_DOCUMENT.as_bytes();
        let limit = if is_sheet { left } else { left.min(MAX_BYTES as u64) };
        // The size that a part declares is quick to read, but may be a lie.
        let size = if part.size() > limit {
            part.size()
        } else {
            io::copy(&mut part.take(limit + 1), &mut io::sink()).map_err(damaged)?
        };
        if size > limit {
            return Err(Code::TooLarge.because("the workbook unpacks past the limit of 100 MB of text, or 400 MB with its markup; save the one sheet as CSV"));
        }
        left -= size;
    }
    let is_open_document = archive.index_for_name(OPEN_DOCUMENT).is_some();
    if is_open_document {
        check_repeats(archive.by_name(OPEN_DOCUMENT).map_err(damaged)?)?;
    }
    Ok(is_open_document)
}

/// An OpenDocument can repeat a cell or a row a million times in a few bytes, and its reader makes every copy.
fn check_repeats(content: impl Read) -> Result<(), Error> {
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
    let (mut sheet, mut cells, mut bytes) = (Extent::default(), 0, 0u64);
    loop {
        buffer.clear();
        let held = match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                "table:table" => {
                    cells += std::mem::take(&mut sheet).cells();
                    0
                }
                "table:table-row" => sheet.next_row(count(&tag, "table:number-rows-repeated")),
                "table:table-cell" | "table:covered-table-cell" => sheet.next_cell(&tag),
                "text:s" => count(&tag, "text:c"),
                _ => 0,
            },
            Event::Text(text) => text.trim().len() as u64,
            Event::CData(text) => text.len() as u64,
            Event::GeneralRef(_) => 1,
            _ => 0,
        };
        if held > 0 {
            sheet.filled = (sheet.at.0, sheet.filled.1.max(sheet.at.1));
            bytes = bytes.saturating_add(held.saturating_mul(sheet.copies.0 * sheet.copies.1));
        }
        if bytes > 2 * MAX_BYTES as u64 || sheet.cells().saturating_add(cells) > MAX_DENSE_CELLS as u64 {
            return Err(super::refusals::too_large_a_workbook());
        }
    }
}

/// Rows and columns of a sheet.
#[derive(Default)]
struct Extent {
    at: (u64, u64),
    /// Of the current row and cell.
    copies: (u64, u64),
    /// As far as anything has a value.
    filled: (u64, u64),
}

impl Extent {
    fn cells(&self) -> u64 {
        self.filled.0.saturating_mul(self.filled.1)
    }

    /// Like [`Self::next_cell`], gives the bytes of value that the tag holds.
    fn next_row(&mut self, copies: u64) -> u64 {
        (self.at, self.copies) = ((self.at.0 + copies, 0), (copies, 0));
        0
    }

    fn next_cell(&mut self, tag: &BytesStart) -> u64 {
        self.copies.1 = count(tag, "table:number-columns-repeated");
        self.at.1 += self.copies.1;
        let values = tag.attributes().flatten().filter(|attribute| {
            attribute.key.as_ref().starts_with("office:") || attribute.key.as_ref() == "table:formula"
        });
        values.map(|attribute| attribute.value.len() as u64 + 1).sum()
    }
}

fn count(tag: &BytesStart, attribute: &str) -> u64 {
    let count = tag.try_get_attribute(attribute).ok().flatten().and_then(|count| count.value.parse().ok());
    count.unwrap_or(1u64).clamp(1, 1 << 24)
}
