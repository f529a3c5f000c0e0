//! The exports of tools that are read only as files.

use effortcast::history::{Role, State, Value};
use effortcast::import::Import;
use rust_xlsxwriter::Workbook;

use crate::{efforts, read, reasons, refused, warns, with_role};

#[track_caller]
fn read_as(tool: &str, file: impl AsRef<[u8]>) -> Import {
    let import = read(file, "");
    assert_eq!(import.dialect.tracker.and_then(|tracker| tracker.name()), Some(tool));
    import
}

fn states(import: &Import) -> Vec<State> {
    import.history.items.iter().map(|item| item.state).collect()
}

/// Of the first item: when it was raised, started and finished.
fn days(import: &Import) -> [String; 3] {
    let days = import.history.items[0].days(&import.history.columns);
    [days.raised, days.started, days.finished].map(|day| day.map(|day| day.to_string()).unwrap_or_default())
}

#[test]
fn linear_goes_by_its_dates() {
    let import = read_as("Linear", "ID,Team,Title,Status,Estimate,Project,Assignee,Labels,Cycle Name,Created,Started,Completed,Canceled
ENG-1,Core,Pay by card,Live,3,Checkout,u1,\"api, web\",Cycle 4,Mon Mar 02 2026 08:53:33 GMT+0000 (GMT),2026-03-03T06:00:00.000Z,2026-03-09T20:30:04Z,
ENG-2,Core,Refunds,Icebox,5,Checkout,u1,,,2026-03-03T06:00:00.000Z,,,
ENG-3,Core,Cheques,Not now,1,,u2,,Cycle 4,2026-03-03T06:00:00.000Z,,,2026-03-05T06:00:00.000Z
");
    assert_eq!(states(&import), [State::Finished, State::Open, State::Dropped]);
    assert_eq!(days(&import), ["2026-03-02", "2026-03-03", "2026-03-09"]);
    assert_eq!(with_role(&import, Role::Feature), ["Team", "Title", "Estimate", "Labels"]);
    let groups =
        import.history.items[0].groups(&import.history.columns).map(|(_, kind, name)| format!("{kind} {name}"));
    assert_eq!(groups.collect::<Vec<_>>(), ["release Checkout", "sprint Cycle 4"]);
}

#[test]
fn clickup_in_both_of_its_forms() {
    let workspace = read_as(
        "ClickUp",
        r#"Task ID, Task Name,Status,Date Created,Parent ID,Tags,Time Estimated,Time Spent,Rolled Up Time
a1,Pay by card,complete,1772442000000,null,"[api,web]",7200000," ""5400000""",19800000
a2,Card form,Closed,1772442000000,a1,[],," ""14400000""",14400000
a3,Refunds,to do,1772442000000,null,[],3600000," """"",NaN
"#,
    );
    assert_eq!((efforts(&workspace), days(&workspace)[0].as_str()), (vec![1.5, 4.0], "2026-03-02"));
    assert_eq!(
        workspace.history.items[0].values[5..7],
        [Value::Labels(["api".into(), "web".into()].into()), Value::Number(2.0)]
    );
    let view = read_as(
        "ClickUp",
        "Task ID,Task Name,Status,Date Done,Time Logged,Time Logged Rolled Up
a1,Pay by card,live,\"Monday, March 9th 2026, 4:00:00 am -07:00\",1 h 30 m,5 h 30 m\na2,Refunds,someday,,45 m,45 m\n",
    );
    assert_eq!((efforts(&view), days(&view)[2].as_str()), (vec![1.5], "2026-03-09"));
}

#[test]
fn asana_is_finished_once_it_has_a_date() {
    let import = read_as(
        "Asana",
        "Task ID,Created At,Completed At,Name,Section/Column,Parent task,Estimated time,Actual time
1,2026-03-02,2026-03-09,Pay by card,Done,,20:00,30:30\n2,2026-03-02,,Refunds,Doing,,2:00,0:30\n",
    );
    assert_eq!((efforts(&import), states(&import)), (vec![30.5], vec![State::Finished, State::Open]));
    assert_eq!(with_role(&import, Role::Feature), ["Name"]);
}

#[test]
fn youtrack_counts_minutes() {
    let import = read_as("YouTrack", "Issue Id,Project,Summary,Created,Resolved,State,Estimation,Spent time
PAY-1,Pay,Pay by card,\"Monday, March 2, 2026 3:51:53 AM UTC\",9 Mar 2026 15:51,Fixed,120,90
PAY-2,Pay,Card form,2 Mar 2026 10:00,9 Mar 2026 15:51,Verified,?,1d 2h\nPAY-3,Pay,Cheques,2 Mar 2026 10:00,3 Mar 2026 10:00,Won't fix,60,30\n");
    assert_eq!(
        (efforts(&import), days(&import)),
        (vec![1.5, 10.0], ["2026-03-02", "", "2026-03-09"].map(String::from))
    );
    warns(&import, "subtasks");
}

#[test]
fn openproject_gives_a_parent_only_its_own_time() {
    let import = read_as("OpenProject", "id,Subject,Type,Status,Parent,Work,Spent time,Finish date
1,Pay by card,Feature,Closed,,2h · Σ 6h,5.5,2026-03-09\n2,Card form,Task,Closed,Feature #1: Pay by card,4.0,4.0,2026-03-06
3,Refunds,Feature,In progress,,8.0,1.0,2026-02-27\n");
    assert_eq!((efforts(&import), days(&import)[2].as_str()), (vec![1.5, 4.0], "2026-03-09"));
    assert_eq!(import.history.items[0].values[5], Value::Number(2.0));
}

#[test]
fn a_github_view_keeps_the_teams_own_fields() {
    let import = read_as("GitHub", "Title\tURL\tAssignees\tStatus\tRisk\tEstimate\tActual\tLinked pull requests
Pay by card\thttps://example.com/o/r/issues/1\tu1\tDone\tlow\t2\t3\t#7\nCard form\thttps://example.com/o/r/issues/2\tu2\tDone\thigh\t5\t4\t
A draft\t\t\tTodo\tlow\t1\t\t\n");
    assert_eq!((efforts(&import), with_role(&import, Role::Feature)), (vec![3.0, 4.0], vec!["Title", "Risk"]));
    assert_eq!([Role::Id, Role::Estimate].map(|role| with_role(&import, role).concat()), ["URL", "Estimate"]);
}

#[test]
fn a_monday_board_is_read_past_its_groups_and_subitems() {
    let header = ["Name", "Subitems", "Person", "Status", "Time Tracking", "Item ID (auto generated)"];
    let rows: [&[&str]; 11] = [
        &["Payments", "", "This spreadsheet was created using monday.com"],
        &["This month"],
        &header,
        &["Pay by card", "Form", "u1", "Done", "30:30:00", "71"],
        &["Subitems", "Name", "Owner", "Status", "Date", "Time Tracking", "Item ID (auto generated)"],
        &["", "Form", "u2", "Done", "2026-03-04", "01:00:00", "72"],
        &["", "", "", "", "30:30:00"],
        &["Next month", "", "Try it free"],
        &header,
        &["Refunds", "", "u1", "Done", "04:00:00", "73"],
        &["Cheques", "", "u2", "Stuck", "00:15:00", "74"],
    ];
    let mut book = Workbook::new();
    book.add_worksheet().write_row_matrix(0, 0, rows.map(|row| row.iter().copied())).unwrap();
    let import = read_as("monday.com", book.save_to_buffer().unwrap());
    assert_eq!((efforts(&import), import.history.items.len()), (vec![30.5, 4.0], 3));
    assert_eq!(with_role(&import, Role::Feature), ["Name"]);
}

#[test]
fn summary_rows_of_ms_project_are_no_tasks() {
    for (heading, levels) in [
        ("Outline Level", ["1", "2", "2", "1", "1"]),
        ("WBS", ["1", "1.1", "1.2", "2", "3"]),
        ("Summary", ["Yes", "No", "No", "No", "No"]),
    ] {
        let [a, b, c, d, e] = levels;
        let import = read_as("Microsoft Project", format!("ID,Task Name,{heading},Duration,Finish,Actual Finish,% Complete,Baseline Work,Actual Work,Work
1,Checkout,{a},9 days,Fri 3/13/26,Fri 3/13/26,100%,6 hrs,\"1,245.5 hrs\",5.5 hrs\n2,Pay by card,{b},2 days?,Fri 3/13/26,Fri 3/13/26,100%,2 hrs,5.5 hrs,5.5 hrs
3,Card form,{c},7 days,Fri 3/6/26,Fri 3/6/26,100%,900 hrs,\"1,240 hrs\",4 hrs\n4,Launch,{d},1 day,Mon 3/16/26,Mon 3/16/26,100%,1 day,1 day,1 day
5,Refunds,{e},3 days,Mon 3/2/26,NA,50%,8 hrs,4 hrs,8 hrs\n"));
        assert_eq!((efforts(&import), days(&import)[2].as_str()), (vec![5.5, 1240.0, 8.0], "2026-03-13"), "{heading}");
        assert_eq!(
            reasons(&import).iter().map(|(reason, ..)| *reason).collect::<Vec<_>>(),
            ["it is a summary of the tasks below it", "it is not finished"]
        );
        assert_eq!((with_role(&import, Role::Feature), import.findings.warnings.len()), (vec!["Task Name"], 0));
    }
}

#[test]
fn a_total_below_an_outline_is_not_the_child_of_its_last_task() {
    let file = "ID,Name,Outline Level,Actual Work\n1,Checkout,1,9\n2,Pay by card,2,5\n3,Card form,2,4\nTotal,,5,\n";
    assert_eq!(efforts(&read_as("Microsoft Project", file)), [5.0, 4.0]);
}

#[test]
fn a_pasted_outline_has_only_its_indents() {
    let file = "Task Name\tWork\tActual Work\nCheckout\t9 hrs\t9 hrs\n   Pay by card\t5 hrs\t5 hrs\n   Card form\t4 hrs\t4 hrs\nLaunch\t2 hrs\t2 hrs\n";
    assert_eq!(efforts(&read_as("Microsoft Project", file)), [5.0, 4.0, 2.0]);
}

pub const JIRA_PAGE: &str = "<html><head><style>td > p { margin: 0 }</style></head><body>
<table><tr><td colspan=6>Displaying <strong>3</strong> issues</td></tr></table>
<table id=issuetable><thead><tr><th>\n Key </th><th>Summary<th>Status<th>Resolution<th>Time Spent<th>&Sigma; Time Spent</thead>
<tr><td><a href='/PAY-1'>PAY-1</a><td><p>Cards</p><p>&amp; wallets</p><td><span title='<b>'>Done</span><td>Done<td>5400<td>9000
<tr><td>PAY-2<td><table><tr><td>a<td>table</table><td>Done<td>Done<td>14400<td>&nbsp;
<tr><td>PAY-3<td>Refunds<td>Parked here<td><em>Unresolved</em><td>900<td>900</table>
<table><tr><td>Generated with Jira</td></tr></table></body></html>";

#[test]
fn jiras_page_is_read_and_its_xml_is_explained() {
    let import = read_as("Jira", JIRA_PAGE);
    assert_eq!((efforts(&import), import.history.items.len()), (vec![1.5, 4.0], 3));
    assert_eq!(
        [0, 1].map(|item| import.history.items[item].values[1].texts().concat()),
        ["Cards & wallets", "a table"]
    );
    refused("<?xml version=\"1.0\"?>\n<!-- RSS -->\n<rss version=\"0.92\"><channel/></rss>", "", "Export and then CSV");
}

#[test]
fn a_sheet_of_ones_own_may_have_a_key_and_azures_columns_other_names() {
    assert_eq!(
        with_role(&read("Key,Summary,Status,Size,Hours\nA-1,a b,Done,3,4\nA-2,c d,Done,5,9\n", ""), Role::Feature),
        ["Summary", "Size"]
    );
    let azure =
        read_as("Azure DevOps", "Work Item ID,Title,State,Effort,Completed Work\n1,a,Closed,3,7\n2,b,Closed,5,2\n");
    assert_eq!(efforts(&azure), [7.0, 2.0]);
}
