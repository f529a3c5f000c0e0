//! Timesheets, which have a row for each entry of time, or for each person on a task.
//!
//! `grouping.rs` finds what the rows belong to, `amounts.rs` what each adds, and `sum.rs` makes a table with a row for each
//! task, which is then read as any other. `later.rs` adds that to what a history holds.

mod aliases;
mod amounts;
mod codes;
mod entries;
mod evidence;
mod find;
mod grouping;
mod inactivity;
mod keys;
mod later;
mod overlap;
mod sheet;
mod spread;
mod sum;
mod summed;
mod tasks;
mod times;

pub use later::join;
pub use sheet::Summing;
pub use sum::add_up;
pub use summed::Summed;
pub use tasks::NO_GROUPS;
