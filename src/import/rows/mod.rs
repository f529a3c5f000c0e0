//! What each row is: finished, open or dropped work, or something that only looks like work.

mod evidence;
mod footer;
mod judge;
mod sort;
mod structure;
mod to_do;
mod totals;

pub use evidence::dates_named;
pub use judge::has_status;
pub use sort::{Aside, Purpose, Sorted};
pub use to_do::refusals;
