//! Figures and findings in words that a manager can read.

pub mod comparison;
mod figures;
mod left_out;
mod page;
mod plots;
mod range;
mod spreadsheet;
mod summary;
mod verdict;
mod warnings;

pub use figures::{amount, count, figure, percent};
pub use left_out::left_out;
pub use page::backtest_page;
pub use range::{picture, range};
pub use spreadsheet::{Cell, Sheet};
pub use summary::summary;
pub use verdict::{set_aside, verdict};
pub use warnings::{Warning, WarningCode, unbounded, warnings};
