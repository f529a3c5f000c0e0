//! What a history may record of how work turned out, beside its target.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Quantity {
    Effort,
    Cost,
    Duration,
}

/// What a column holds, if it is forecast beside the target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Recorded {
    pub quantity: Quantity,
    #[schema(example = "EUR")]
    pub unit: Option<String>,
}
