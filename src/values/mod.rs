//! One cell's text as a value. Files, URLs and JSON all come through here, so they agree.

mod cell;
pub mod dates;
mod durations;
pub mod numbers;
pub mod ratings;

pub use cell::{LABEL_MARKS, Reading, is_blank, labels};
pub use dates::DateOrder;
pub use durations::{is_duration, seconds, time_of_day};
pub use numbers::{Decimal, is_number};
