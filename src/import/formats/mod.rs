//! From bytes to a table. Formats are told apart by their content.

mod archive;
mod arff;
mod delimited;
mod json;
mod markup;
mod refusals;
mod shared_strings;
mod typed;
mod workbook;

use std::borrow::Cow;

pub use json::{as_cell, as_feature};
use refusals::not_a_table;
pub use typed::typed_number;
pub use workbook::Choice;

use super::table::{IsHeading, MAX_BYTES, Table};
use crate::error::{Code, Error};

/// Also gives the sheet that was read, if the file is a workbook.
pub fn read(bytes: &[u8], sheet: Choice, is_heading: IsHeading) -> Result<(Table, Option<String>), Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Code::TooLarge.because("the file is larger than 100 MB, which is the limit"));
    }
    if workbook::begins(bytes) {
        return workbook::read(bytes, sheet, is_heading).map(|(table, sheet)| (table, Some(sheet)));
    }
    if sheet.asked.is_some() {
        return Err(Code::InvalidValue
            .because("`sheet` is for a workbook, and this file is not one; leave it out")
            .in_parameter("sheet"));
    }
    let text = decode(bytes);
    let table = match text.trim_start() {
        "" => Err(Code::UnreadableFile.because("the file is empty; send the file itself as the request's body")),
        _ if text.starts_with("%PDF") => Err(not_a_table()),
        _ if text.contains('\0') => {
            Err(Code::UnreadableFile.because("the file is neither text nor a workbook; save it as CSV or xlsx"))
        }
        start if markup::begins(start) => markup::read(start, is_heading),
        _ if json::begins(&text) => json::read(&text),
        start if json::begins_below_a_remark(start) => {
            Err(Code::UnreadableFile.because("the file is JSON with a comment or code fence above it; take that out"))
        }
        _ if arff::begins(&text) => arff::read(&one_line_end(&text)),
        _ => delimited::read(&one_line_end(&text), is_heading),
    };
    Ok((table?, None))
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
