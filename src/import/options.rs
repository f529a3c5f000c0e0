//! What a user says about a file.

use super::{DateOrder, Decimal, Notation};

/// The columns that have a role or a kind by request. The rest are decided from their cells.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: String,
    pub id: Option<String>,
    pub date: Option<String>,
    pub created: Option<String>,
    pub estimate: Option<String>,
    pub categorical: Vec<String>,
    pub text: Vec<String>,
    pub labels: Vec<String>,
    pub ignore: Vec<String>,
    pub decimal: Option<Decimal>,
    pub dates: Option<DateOrder>,
}

impl Options {
    pub fn for_target(target: &str) -> Self {
        Self { target: target.to_owned(), ..Self::default() }
    }

    pub(super) fn notation(&self) -> Notation {
        Notation { decimal: self.decimal, dates: self.dates }
    }
}
