//! Why a file cannot be read.

use std::fmt::Display;

use crate::error::{Code, Error};
use crate::history::excerpt;

/// The readers of xls and ods hold every cell of every sheet at once, the empty ones too.
pub const MAX_DENSE_CELLS: usize = 10_000_000;

pub fn not_a_table() -> Error {
    Code::UnreadableFile
        .because("the file is not a table; save it as CSV, TSV, xlsx, xls, ods, ARFF, JSON or JSON Lines")
}

pub fn damaged(cause: impl Display) -> Error {
    let cause = excerpt(&cause.to_string());
    Code::UnreadableFile.because(format!(
        "the file is not a workbook that can be read ({cause}); save it again as xlsx or CSV, with no password"
    ))
}

pub fn too_large_a_workbook() -> Error {
    Code::TooLarge
        .because("the workbook passes the limit of 10,000,000 cells or 200 MB of text; save the one sheet as CSV")
}
