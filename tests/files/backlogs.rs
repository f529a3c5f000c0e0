use effortcast::import::{Backlog, Dialect, Error};

use crate::read;
use crate::trackers::JIRA;

pub fn backlog(history: &str, file: &str, filters: &[&str]) -> Result<Backlog, Error> {
    let (history, filters): (_, Vec<_>) =
        (read(history, ""), filters.iter().map(|filter| filter.parse().unwrap()).collect());
    Backlog::read(
        file.as_bytes(),
        &history.history.columns,
        (&Dialect::default(), &history.dialect),
        &filters,
        None,
        "2026-03-16".parse().unwrap(),
    )
}

pub fn names(backlog: Result<Backlog, Error>) -> Vec<String> {
    backlog.unwrap().items.into_iter().map(|item| item.name).collect()
}

#[test]
fn an_export_is_its_own_backlog_in_the_same_units_with_no_parent_counted_twice() {
    assert_eq!(names(backlog(JIRA, JIRA, &[])), ["PAY-8", "PAY-9"]);
    let features = backlog(JIRA, JIRA, &[]).unwrap().items.remove(0).work.features;
    let features: Vec<_> = features.iter().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(
        features,
        ["Summary=Invoice layout", "Issue Type=Sub-task", "Labels=web;pdf", "Original Estimate=1.5", "days_open=10"]
    );
}

#[test]
fn a_parent_whose_children_are_all_finished_is_still_open_work() {
    assert_eq!(names(backlog(JIRA, &JIRA.replace("Sub-task,To Do,", "Sub-task,Done,Done"), &[])), ["PAY-7", "PAY-9"]);
}

#[test]
fn an_unknown_status_with_no_effort_is_open_and_a_heading_is_no_project() {
    let sheet = "id,size,status,effort\nA,1,Done,5\nPhase 2,,,\nB,2,Won,\nC,3,,\nD,4,Done,\nSizes are provisional\n";
    assert_eq!(names(backlog(sheet, sheet, &[])), ["B", "C"]);
}

#[test]
fn rows_that_are_alike_or_have_used_nothing_are_no_totals() {
    let open = format!("size,note,effort\n{}", "3,,0\n3,x,0\n".repeat(6));
    assert_eq!(names(backlog("size,effort\n1,5\n2,9\n", &open, &[])).len(), 12);
}

#[test]
fn a_feature_under_another_name_and_a_filter_that_does_nothing_are_named() {
    let warnings = backlog("kind,fp,effort\na,1,5\nb,2,9\n", "kind,Function points\na,3\n", &["kind!=aa"])
        .unwrap()
        .findings
        .warnings
        .join(" ");
    assert!(
        warnings.contains("has no `fp`")
            && warnings.contains("`Function points`")
            && warnings.contains("did you mean `a`"),
        "{warnings}"
    );
}

#[test]
fn filters_pick_rows() {
    let picked = |filters| names(backlog(JIRA, JIRA, filters)).join(" ");
    assert_eq!(picked(&["labels=PDF"]), "PAY-8");
    assert_eq!(picked(&["Fix Version/s=2.0", "Fix Version/s=2.1"]), "PAY-8 PAY-9");
    assert_eq!(picked(&["Fix Version/s=2.0", "Fix Version/s=2.1", "Issue Type!=Sub-task"]), "PAY-9");
    assert!(backlog(JIRA, JIRA, &["Issue Type=Bugs"]).unwrap_err().to_string().contains("did you mean `Bug`"));
}

#[test]
fn in_a_plain_table_the_open_rows_are_those_with_no_effort() {
    let sheet = "id,size,effort\nA,1,5\nB,2,11\nC,3,\nD,4,\nTotal,10,16\n";
    assert_eq!(names(backlog(sheet, sheet, &[])), ["C", "D"]);
    assert_eq!(names(backlog(sheet, "Next quarter\nSize;ID\n5;E\n", &[])), ["E"]);
    assert!(backlog(sheet, "a,b\n1,2\n", &[]).unwrap_err().to_string().contains("`size`"));
}
