//! Figures and findings in words that a manager can read.

mod figures;
mod left_out;
mod range;
mod spreadsheet;
mod summary;
mod warnings;

pub use figures::{amount, count, figure, percent};
pub use left_out::left_out;
pub use range::{picture, range};
pub use spreadsheet::{Cell, Sheet};
pub use summary::summary;
pub use warnings::{Warning, WarningCode, warnings};
