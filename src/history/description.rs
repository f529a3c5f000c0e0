//! What a question says of a piece of work.

use super::{NumberRange, Project, Value};

/// The name under which a project says how long it has been open.
pub const DAYS_OPEN: &str = "days_open";
/// The name under which it says how much of it is done.
pub const SHARE_COMPLETE: &str = "share_complete";

/// What is known of a piece of work before it is done.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    /// One value for each column of the history. That of a guess is its middle.
    pub values: Vec<Value>,
    /// The columns that nothing was said of, in order. Any other missing value is blank, as a cell of the history may be.
    pub unknown: Vec<usize>,
    pub guesses: Vec<NumberRange>,
    /// How many days the work has stayed open so far.
    pub days_open: Option<f64>,
    /// The effort that it has used so far.
    pub spent: f64,
    /// How much of it is said to be done: above 0, and 1 at most. It counts only beside what is spent.
    pub share_complete: Option<f64>,
}

impl Description {
    /// Of new work, whose missing values are blank.
    pub fn of(values: &[Value]) -> Self {
        Self { values: values.to_vec(), ..Self::default() }
    }
}

impl From<&Project> for Description {
    fn from(project: &Project) -> Self {
        Self::of(&project.values)
    }
}
