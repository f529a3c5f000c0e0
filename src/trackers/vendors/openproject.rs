//! OpenProject, whose export has no day on which a work package was closed.

use crate::history::TimeUnit;
use crate::trackers::Field;
use crate::trackers::vendor::{Columns, Names, PLAIN, RollUps, Vendor};

pub const VENDOR: Vendor = Vendor {
    key: "openproject",
    name: "OpenProject",
    columns: Columns {
        signatures: &[&[
            Names(&["Spent time", "Updated on", "Created on", "Total work", "Accountable"]),
            Names(&["ID"]),
            Names(&["Subject"]),
            Names(&["Type"]),
            Names(&["Status"]),
        ]],
        id: Names(&["ID"]),
        spent: Names(&["Spent time"]),
        remaining: Names(&["Remaining work"]),
        other_times: Names(&["Total work"]),
        bare_unit: Some(TimeUnit::Hours),
        created: Names(&["Created on"]),
        planned_finish: Names(&["Finish date"]),
        release: Names(&["Version"]),
        status: Names(&["Status"]),
        parent: Names(&["Parent"]),
        parent_keys: Names(&["ID"]),
        other_categories: Names(&["Project"]),
        fields: &[
            (Field::Estimate, Names(&["Work", "Estimated time"])),
            (Field::Summary, Names(&["Subject"])),
            (Field::Description, Names(&["Description"])),
            (Field::Type, Names(&["Type"])),
            (Field::Priority, Names(&["Priority"])),
            (Field::Area, Names(&["Category"])),
            (Field::Points, Names(&["Story Points"])),
        ],
        ..PLAIN.columns
    },
    roll_ups: RollUps::Always,
    ..PLAIN
};
