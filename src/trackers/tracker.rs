//! The vendor of a file, as an option and as a stored value.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use super::Vendor;
use super::vendor::PLAIN;
use super::vendors::VENDORS;
use crate::history::list;

/// The tracker that exported a file.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "Cow<str>", into = "&str")]
pub struct Tracker(&'static Vendor);

static ALL: LazyLock<Vec<Tracker>> = LazyLock::new(|| Tracker::with_exports().chain([Tracker::NONE]).collect());

impl Tracker {
    /// A plain table, whatever its columns are called.
    pub const NONE: Self = Self(&PLAIN);

    pub fn with_exports() -> impl Iterator<Item = Self> {
        VENDORS.iter().filter(|vendor| !vendor.columns.signatures.is_empty()).map(Self)
    }

    /// How a file from this vendor is read.
    pub fn of(vendor: &Vendor) -> Self {
        Self::with_exports().find(|tracker| tracker.0.key == vendor.key).unwrap_or(Self::NONE)
    }

    pub fn vendor(self) -> &'static Vendor {
        self.0
    }

    pub fn name(self) -> Option<&'static str> {
        (self != Self::NONE).then_some(self.0.name)
    }
}

impl PartialEq for Tracker {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for Tracker {}

impl fmt::Debug for Tracker {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.key)
    }
}

impl From<Tracker> for &str {
    fn from(tracker: Tracker) -> Self {
        tracker.0.key
    }
}

impl TryFrom<Cow<'_, str>> for Tracker {
    type Error = String;

    fn try_from(key: Cow<str>) -> Result<Self, String> {
        let found = ALL.iter().find(|tracker| tracker.0.key == key).copied();
        found.ok_or_else(|| format!("it must be one of {}", list(ALL.iter().map(|tracker| tracker.0.key))))
    }
}

impl clap::ValueEnum for Tracker {
    fn value_variants<'a>() -> &'a [Self] {
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.key))
    }
}

impl utoipa::PartialSchema for Tracker {
    fn schema() -> RefOr<Schema> {
        let keys = ALL.iter().map(|tracker| tracker.0.key);
        let about = "The tracker that exported a file. `none` is a plain table, whatever its columns are called.";
        ObjectBuilder::new().schema_type(Type::String).enum_values(Some(keys)).description(Some(about)).into()
    }
}

impl utoipa::ToSchema for Tracker {}
