//! Asana, which has no status. A task's section often is one, so that is no feature.

use crate::trackers::Field;
use crate::trackers::vendor::{Columns, Names, PLAIN, RollUps, Vendor};

pub const VENDOR: Vendor = Vendor {
    key: "asana",
    name: "Asana",
    columns: Columns {
        signatures: &[&[Names(&["Section/Column", "Last Modified"]), Names(&["Task ID"]), Names(&["Completed At"])]],
        id: Names(&["Task ID"]),
        spent: Names(&["Actual time"]),
        created: Names(&["Created At"]),
        finished: Names(&["Completed At"]),
        parent: Names(&["Parent task"]),
        parent_keys: Names(&["Name"]),
        fields: &[
            (Field::Estimate, Names(&["Estimated time"])),
            (Field::Summary, Names(&["Name"])),
            (Field::Description, Names(&["Notes"])),
            (Field::Type, Names(&["Type", "Task type"])),
            (Field::Priority, Names(&["Priority"])),
            (Field::Components, Names(&["Projects"])),
            (Field::Labels, Names(&["Tags"])),
            (Field::Points, Names(&["Story points", "Points"])),
        ],
        ..PLAIN.columns
    },
    roll_ups: RollUps::Sometimes,
    ..PLAIN
};
