//! What a column holds, and what it is for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A column of a history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Column {
    #[schema(example = "kloc")]
    pub name: String,
    pub kind: Kind,
    pub role: Role,
}

/// How a column's values are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Number,
    Category,
    /// A set of labels.
    Labels,
    /// Free text, used for its words.
    Text,
    Date,
}

/// What a column is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Feature,
    /// The actual effort.
    Target,
    Id,
    /// When the work finished.
    Date,
    /// When the work was raised.
    Created,
    /// The team's own estimate, in the target's unit.
    Estimate,
    Ignored,
}

impl Role {
    /// Whether a model may predict from the column.
    pub fn predicts(self) -> bool {
        matches!(self, Self::Feature | Self::Estimate)
    }
}
