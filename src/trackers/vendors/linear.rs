//! Linear, which logs no time. Teams name their own statuses, so its dates say where an issue stands.

use crate::trackers::Field;
use crate::trackers::vendor::{Columns, Names, PLAIN, Vendor};

pub const VENDOR: Vendor = Vendor {
    key: "linear",
    name: "Linear",
    columns: Columns {
        signatures: &[&[
            Names(&["Cycle Number", "Cycle Name", "Triaged", "Canceled"]),
            Names(&["ID"]),
            Names(&["Title"]),
            Names(&["Completed"]),
        ]],
        id: Names(&["ID"]),
        created: Names(&["Created"]),
        started: Names(&["Started"]),
        finished: Names(&["Completed"]),
        dropped: Names(&["Canceled"]),
        release: Names(&["Project", "Project Milestone"]),
        status: Names(&["Status"]),
        parent: Names(&["Parent issue"]),
        parent_keys: Names(&["ID"]),
        fields: &[
            (Field::Summary, Names(&["Title"])),
            (Field::Description, Names(&["Description"])),
            (Field::Priority, Names(&["Priority"])),
            (Field::Area, Names(&["Team"])),
            (Field::Labels, Names(&["Labels"])),
            (Field::Points, Names(&["Estimate"])),
        ],
        ..PLAIN.columns
    },
    ..PLAIN
};
