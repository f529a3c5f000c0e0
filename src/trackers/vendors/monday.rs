//! monday.com, whose export has each group of a board under its own title and header, and above its own summary.

use crate::trackers::Field;
use crate::trackers::vendor::{Columns, Names, PLAIN, Vendor};

pub const VENDOR: Vendor = Vendor {
    key: "monday",
    name: "monday.com",
    columns: Columns {
        signatures: &[&[Names(&["Item ID (auto generated)", "Subitems"]), Names(&["Name"])]],
        are_free: true,
        id: Names(&["Item ID (auto generated)", "Item ID"]),
        title: Names(&["Name"]),
        no_features: Names(&["Subitems", "Person", "People", "Owner", "Last Updated", "Creation Log"]),
        fields: &[(Field::Summary, Names(&["Name"]))],
        ..PLAIN.columns
    },
    ..PLAIN
};
