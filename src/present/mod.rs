//! Figures and findings in words that a manager can read.

mod figures;
mod summary;
mod warnings;

pub use figures::{amount, count, figure, percent};
pub use summary::summary;
pub use warnings::{Warning, WarningCode, warnings};
