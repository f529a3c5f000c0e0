//! YouTrack.

use crate::history::TimeUnit;
use crate::trackers::Field;
use crate::trackers::vendor::{Columns, Names, PLAIN, Vendor};

pub const VENDOR: Vendor = Vendor {
    key: "youtrack",
    name: "YouTrack",
    columns: Columns {
        signatures: &[&[
            Names(&["Issue Id"]),
            Names(&["Summary"]),
            Names(&["State", "Stage", "Resolved", "Estimation"]),
        ]],
        id: Names(&["Issue Id"]),
        spent: Names(&["Spent time"]),
        bare_unit: Some(TimeUnit::Minutes),
        created: Names(&["Created"]),
        finished: Names(&["Resolved"]),
        release: Names(&["Fix versions"]),
        status: Names(&["State", "Stage"]),
        other_categories: Names(&["Project"]),
        fields: &[
            (Field::Estimate, Names(&["Estimation"])),
            (Field::Summary, Names(&["Summary"])),
            (Field::Description, Names(&["Description"])),
            (Field::Type, Names(&["Type"])),
            (Field::Priority, Names(&["Priority"])),
            (Field::Area, Names(&["Subsystem"])),
            (Field::Labels, Names(&["Tags"])),
            (Field::Points, Names(&["Story points"])),
        ],
        ..PLAIN.columns
    },
    caveat: Some(
        "YouTrack adds the time of subtasks to their parent's, and its export does not say which issues are parents. If you use subtasks, export with the query `has: -{Parent for}`.",
    ),
    ..PLAIN
};
