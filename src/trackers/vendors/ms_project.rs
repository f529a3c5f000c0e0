//! Microsoft Project. Its export maps join the words of a heading with underscores, and a pasted table does not.

use crate::trackers::Field;
use crate::trackers::vendor::{Columns, Names, PLAIN, Vendor};

const NAME: Names = Names(&["Task Name", "Task_Name", "Name"]);

pub const VENDOR: Vendor = Vendor {
    key: "ms-project",
    name: "Microsoft Project",
    columns: Columns {
        signatures: &[
            &[
                Names(&["Outline Level", "Outline_Level"]),
                NAME,
                Names(&[
                    "Actual Work",
                    "Actual_Work",
                    "Actual Finish",
                    "Actual_Finish",
                    "% Complete",
                    "Percent_Complete",
                ]),
            ],
            &[
                Names(&["Actual Work", "Actual_Work"]),
                NAME,
                Names(&["Baseline Work", "Baseline_Work", "Work", "Scheduled_Work"]),
            ],
        ],
        // `ID` is only the number of the row.
        id: Names(&["Unique ID", "Unique_ID", "ID"]),
        spent: Names(&["Actual Work", "Actual_Work"]),
        remaining: Names(&["Remaining Work", "Remaining_Work"]),
        started: Names(&["Actual Start", "Actual_Start"]),
        finished: Names(&["Actual Finish", "Actual_Finish"]),
        planned_finish: Names(&["Finish", "Finish_Date"]),
        outline_level: Names(&["Outline Level", "Outline_Level", "Outline Number", "Outline_Number", "WBS"]),
        is_summary: Names(&["Summary"]),
        // `Work` is no estimate: it comes to equal the actual as a task is done.
        fields: &[(Field::Estimate, Names(&["Baseline Work", "Baseline_Work"])), (Field::Summary, NAME)],
        ..PLAIN.columns
    },
    ..PLAIN
};
