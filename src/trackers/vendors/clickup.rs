//! ClickUp, whose export is of a workspace or of one view. Only that of a view says when a task was closed.

use crate::history::TimeUnit;
use crate::trackers::Field;
use crate::trackers::vendor::{Columns, Names, PLAIN, Vendor};

pub const VENDOR: Vendor = Vendor {
    key: "clickup",
    name: "ClickUp",
    columns: Columns {
        signatures: &[&[
            Names(&[
                "Date Created Text",
                "Rolled Up Time",
                "List Name",
                "Task Content",
                "Time Logged",
                "Time Logged Rolled Up",
                "Date Done",
            ]),
            Names(&["Task ID"]),
            Names(&["Task Name"]),
        ]],
        id: Names(&["Task ID"]),
        spent: Names(&["Time Spent", "Time Logged"]),
        other_times: Names(&["Rolled Up Time", "Time Logged Rolled Up", "Time Estimate Rolled Up"]),
        bare_unit: Some(TimeUnit::Milliseconds),
        // A spreadsheet rounds the milliseconds of `Date Created`, which are in UTC besides.
        created: Names(&["Date Created Text", "Date Created"]),
        finished: Names(&["Date Done", "Date Closed"]),
        status: Names(&["Status"]),
        parent: Names(&["Parent ID"]),
        parent_keys: Names(&["Task ID"]),
        other_categories: Names(&["Folder Name", "Folder", "Space Name", "Space"]),
        fields: &[
            (Field::Estimate, Names(&["Time Estimated", "Time Estimate"])),
            (Field::Summary, Names(&["Task Name"])),
            (Field::Description, Names(&["Task Content"])),
            (Field::Type, Names(&["Task Type"])),
            (Field::Priority, Names(&["Priority"])),
            (Field::Area, Names(&["List Name", "List"])),
            (Field::Labels, Names(&["Tags"])),
            (Field::Points, Names(&["Points Estimate", "Sprint Points"])),
        ],
        ..PLAIN.columns
    },
    ..PLAIN
};
