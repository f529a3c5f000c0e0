//! Work as data: items, their columns and their values.

mod column;
mod day;
mod description;
mod item;
mod profile;
mod range;
mod repeats;
mod training_set;
mod unit;
mod value;
mod wording;

pub use column::{Column, Grouping, Kind, Role, spell};
pub use day::{calendar_day, day_of, today};
pub use description::{DAYS_OPEN, Description};
pub use item::{Days, History, State, WorkItem};
pub use profile::Profile;
pub use range::NumberRange;
pub use repeats::already_stored;
pub use training_set::{Project, TrainingSet};
pub use unit::TimeUnit;
pub use value::{Effort, Value, fold};
pub use wording::{excerpt, list, suggest};
