//! Jira Cloud and Jira Data Center.

mod api;

use crate::trackers::vendor::{Api, Columns, Names, PLAIN, Vendor};
use crate::trackers::webhook::{Proof, Webhook};
use crate::trackers::{Connection, Field};

pub const VENDOR: Vendor = Vendor {
    key: "jira",
    name: "Jira",
    columns: Columns {
        signature: &[Names(&["Issue key"]), Names(&["Issue id", "Issue Type", "Time Spent", "Status"])],
        id: Names(&["Issue key"]),
        spent: Names(&["Time Spent"]),
        remaining: Names(&["Remaining Estimate"]),
        other_times: Names(&["Σ Time Spent", "Σ Original Estimate", "Σ Remaining Estimate"]),
        bare_unit: "s",
        created: Names(&["Created"]),
        finished: Names(&["Resolved"]),
        release: Names(&["Fix versions", "Fix Version/s"]),
        status: Names(&["Status"]),
        status_category: Names(&["Status Category"]),
        resolution: Names(&["Resolution"]),
        parent: Names(&["Parent id", "Parent", "Parent key", "Custom field (Epic Link)"]),
        parent_keys: Names(&["Issue id", "Issue key"]),
        other_categories: Names(&["Project key"]),
        fields: &[
            (Field::Estimate, Names(&["Original Estimate"])),
            (Field::Summary, Names(&["Summary"])),
            (Field::Description, Names(&["Description"])),
            (Field::Type, Names(&["Issue Type"])),
            (Field::Priority, Names(&["Priority"])),
            (Field::Components, Names(&["Components", "Component/s"])),
            (Field::Labels, Names(&["Labels"])),
            (
                Field::Points,
                Names(&["Custom field (Story Points)", "Custom field (Story point estimate)", "Story Points"]),
            ),
            (Field::Assignee, Names(&["Assignee"])),
        ],
        ..PLAIN.columns
    },
    apis: &[
        Api {
            kind: "jira-cloud",
            open: |connection| Box::pin(async { Ok(Box::new(api::Jira::open(connection, true).await?) as _) }),
            fault: cloud_fault,
            webhook: Webhook {
                proofs: &[Proof::Signature("x-hub-signature")],
                id_paths: &["/issue/id", "/worklog/issueId"],
            },
            full_read_hours: 24,
            has_change_log: true,
        },
        Api {
            kind: "jira-dc",
            open: |connection| Box::pin(async { Ok(Box::new(api::Jira::open(connection, false).await?) as _) }),
            fault: Connection::own_fields_fault,
            webhook: Webhook {
                proofs: &[Proof::Signature("x-hub-signature"), Proof::Password],
                id_paths: &["/issue/id", "/worklog/issueId"],
            },
            full_read_hours: 24,
            has_change_log: true,
        },
    ],
    ..PLAIN
};

fn cloud_fault(connection: &Connection) -> Option<&'static str> {
    let no_user = "Jira Cloud needs `user`, the email address that the token belongs to";
    connection.user.is_none().then_some(no_user).or(connection.own_fields_fault())
}
