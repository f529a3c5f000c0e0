//! From bytes to a table. Formats are told apart by their content.

mod archive;
mod arff;
mod delimited;
mod json;
mod workbook;

pub use json::as_cell;
pub use workbook::Choice;

use std::borrow::Cow;

use super::Error;
use super::table::{IsHeading, MAX_BYTES, Table};

/// Also gives the sheet that was read, if the file is a workbook.
pub fn read(bytes: &[u8], sheet: Choice, is_heading: IsHeading) -> Result<(Table, Option<String>), Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge("the file is larger than 100 MB, which is the limit".into()));
    }
    if workbook::begins(bytes) {
        return workbook::read(bytes, sheet, is_heading).map(|(table, sheet)| (table, Some(sheet)));
    }
    if sheet.asked.is_some() {
        return Err(Error::Invalid("`sheet` is for a workbook, and this file is not one; leave it out".into()));
    }
    let text = decode(bytes);
    let table = match text.trim_start() {
        "" => Err(Error::Unreadable("the file is empty; send the file itself as the request's body".into())),
        _ if text.starts_with("%PDF") => Err(not_a_table()),
        _ if text.contains('\0') => {
            Err(Error::Unreadable("the file holds NUL bytes, so it is not text; save it as CSV or xlsx".into()))
        }
        start
            if ["<?xml", "<!doc", "<html"]
                .iter()
                .any(|tag| start.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(tag))) =>
        {
            Err(not_a_table())
        }
        _ if json::begins(&text) => json::read(&text),
        start if json::begins_below_a_remark(start) => {
            Err(Error::Unreadable("the file is JSON with a comment or code fence above it; take that out".into()))
        }
        _ if arff::begins(&text) => arff::read(&one_line_end(&text)),
        _ => delimited::read(&one_line_end(&text), is_heading),
    };
    Ok((table?, None))
}

fn not_a_table() -> Error {
    Error::Unreadable("the file is not a table; save it as CSV, TSV, xlsx, xls, ods, ARFF, JSON or JSON Lines".into())
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
    // The detector is slow on all but ASCII, and needs no more than this.
    let sample = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + (1 << 18));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample], sample == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}

/// Readers count line feeds only, and rows must be numbered as a spreadsheet shows them.
fn one_line_end(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n") + "\n"
}

/// A number that the format stores as a number, spelled so that no one takes its point to group thousands.
fn typed_number(text: &str) -> Cow<'_, str> {
    let has_three_decimals =
        text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3 && !decimals.contains(['e', 'E']));
    if has_three_decimals { format!("{text}0").into() } else { text.into() }
}
