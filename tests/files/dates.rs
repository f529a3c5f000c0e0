//! Histories that log no effort, and the columns that dates go by.

use effortcast::history::{Grouping, Role, State};
use effortcast::import::{self, Import, Options};

use crate::{read, reasons, refused, warns, with_role};

fn states(import: &Import) -> Vec<(&str, State)> {
    let mut states: Vec<_> =
        import.history.items.iter().map(|item| (item.id.as_deref().unwrap(), item.state)).collect();
    states.sort_by_key(|(id, _)| *id);
    states
}

fn groups(import: &Import, id: &str) -> Vec<(Grouping, String)> {
    let item = import.history.items.iter().find(|item| item.id.as_deref() == Some(id)).unwrap();
    item.groups(&import.history.columns).map(|(_, kind, name)| (kind, name.into())).collect()
}

const JIRA: &str = "Issue key,Issue id,Status,Resolution,Created,Resolved,Time Spent,Fix versions,Fix versions,Sprint,Parent,Parent summary,Custom field (Story Points)
A-1,101,Done,Done,01/Mar/26 9:00 AM,09/Mar/26 1:00 PM,,4.1,4.10,Sprint 3,100,Checkout,3
A-2,102,Done,Won't Do,02/Mar/26 9:00 AM,10/Mar/26 1:00 PM,,,,,,,
A-3,103,To Do,,13/Mar/26 9:00 AM,,,4.2,,Sprint 4,100,Checkout,5
";

#[test]
fn an_export_with_no_logged_time_is_read_for_its_dates() {
    let import = read(JIRA, "");
    assert_eq!(states(&import), [("A-1", State::Finished), ("A-2", State::Dropped), ("A-3", State::Open)]);
    assert_eq!((with_role(&import, Role::Target), with_role(&import, Role::Date)), (vec![], vec!["Resolved"]));
    assert_eq!(reasons(&import), []);
    warns(&import, "says when work will be done");
    let named = [
        (Grouping::Release, "4.1"),
        (Grouping::Release, "4.10"),
        (Grouping::Sprint, "Sprint 3"),
        (Grouping::Epic, "Checkout"),
    ];
    assert_eq!(groups(&import, "A-1"), named.map(|(kind, name)| (kind, name.to_owned())));
    assert!(import.history.columns.last().unwrap().points);
    assert_eq!(import.history.day("2027-01-01".parse().unwrap()).to_string(), "2026-03-13");
}

#[test]
fn a_release_that_only_open_work_names_is_kept_beside_logged_time() {
    let import = read(JIRA.replace(",,4.1,4.10,", ",7200,,,"), "");
    assert_eq!(with_role(&import, Role::Target), ["Time Spent"]);
    assert_eq!(groups(&import, "A-3")[0], (Grouping::Release, "4.2".into()));
}

#[test]
fn a_list_of_finish_dates_is_enough_and_a_row_without_one_is_open() {
    assert_eq!(read("Finished\n2026-03-02\n2026-03-04\n", "").history.projects().count(), 2);
    let sheet = "Our board\n\nid;Release;Completed on\nT-1;4.1;2.3.2026\nT-2;4.10;14.3.2026\nT-3;4.10;TBD\nExported by the board\n";
    let import = read(sheet, "");
    assert_eq!(states(&import), [("T-1", State::Finished), ("T-2", State::Finished), ("T-3", State::Open)]);
    assert_eq!(groups(&import, "T-3"), [(Grouping::Release, "4.10".into())]);
    assert_eq!(import.findings.skipped_count, 1);
}

#[test]
fn what_cannot_be_dated_is_named() {
    let import = read(
        "id,status,finished\nA,Done,2026-03-02\nB,Done,\nC,Done,soon\nD,Done,2026-03-04\nA,Open,\n",
        "date=finished",
    );
    let named: Vec<_> = reasons(&import).into_iter().map(|(reason, ..)| reason).collect();
    assert_eq!(
        named,
        [
            "it is finished but has no finished, and so says nothing of the pace",
            "finished is not a date",
            "its id is on an earlier row"
        ]
    );
    refused("Issue key,Status,Created\nA-1,Done,2026-03-02\n", "dates_only=true", "export `Resolved` too");
}

#[test]
fn a_slip_or_a_plan_far_ahead_does_not_set_the_historys_day() {
    let rows: String = (1..=28).map(|day| format!("T-{day},Done,2026-02-{day:02}\n")).collect();
    let import = read(format!("id,status,finished\n{rows}T-29,Done,2062-02-03\nT-30,Open,2026-06-01\n"), "");
    assert_eq!(import.history.day("2027-01-01".parse().unwrap()).to_string(), "2026-02-28");
}

#[test]
fn a_later_file_is_read_by_the_same_dates() {
    let columns = read(JIRA, "").history.columns;
    let later = import::read_more(
        JIRA.replace("To Do,,13/Mar/26 9:00 AM,", "Done,Done,13/Mar/26 9:00 AM,16/Mar/26 9:00 AM").as_bytes(),
        columns,
        &Options::default(),
        &import::Dialect::default(),
    );
    assert_eq!(later.unwrap().history.projects().count(), 2);
}

#[test]
fn work_with_a_past_finish_date_is_finished_though_nobody_logged_its_effort() {
    let import = read("id,finished,hours\nA,2026-03-02,5\nB,2026-03-03,\nC,,\nD,2026-03-04,8\nE,2099-03-04,\n", "");
    let states: Vec<_> = states(&import).into_iter().map(|(_, state)| state == State::Finished).collect();
    assert_eq!(states, [true, true, false, true, false]);
}

#[test]
fn a_table_of_weekly_counts_is_not_taken_for_one_item_a_week() {
    let weeks = "Week ending,Items completed\n2026-03-06,9\n2026-03-13,12\n2026-03-20,10\n";
    refused(weeks, "", "`points=Items completed`");
    assert!(read(weeks, "points=Items completed").history.columns[1].points);
}
