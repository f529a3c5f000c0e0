use effortcast::error::Error;
use effortcast::history::{NumberRange, Value};
use effortcast::import::{Backlog, BacklogOptions, Describer, Dialect};

use crate::read;
use crate::trackers::JIRA;

pub fn backlog(history: &str, file: &str, filters: &[&str]) -> Result<Backlog, Error> {
    let (history, filters): (_, Vec<_>) =
        (read(history, ""), filters.iter().map(|filter| filter.parse().unwrap()).collect());
    Backlog::read(
        file.as_bytes(),
        &history.history.columns,
        (&Dialect::default(), &history.dialect),
        &BacklogOptions {
            filters,
            today: file.contains("Created").then(|| "2026-03-16".parse().unwrap()),
            ..BacklogOptions::default()
        },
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
        [
            "Summary=Invoice layout",
            "Issue Type=Sub-task",
            "Labels=web;pdf",
            "Original Estimate=1.5",
            "Custom field (Story Points)=",
            "days_open=10"
        ]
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

#[test]
fn the_effort_used_so_far_is_read_under_its_usual_names_and_in_its_own_unit() {
    let history = "id,size,Actual hours\nA,1,5\nB,2,11\n";
    let spent =
        |heading: &str| backlog(history, &format!("id,size,{heading}\nC,3,2\n"), &[]).unwrap().items[0].work.spent;
    for heading in ["Spent", "Hours so far", "hours_to_date", "Time spent", "Logged", "Effort used", "Hours worked"] {
        assert_eq!(spent(heading), Some(2.0), "{heading}");
    }
    assert_eq!([spent("Days so far"), spent("Cost to date"), spent("Hours left")], [Some(16.0), None, None]);
    let refusal = backlog(history, "id,size,Spent,Hours so far\nC,3,2,4\n", &[]).unwrap_err().to_string();
    assert!(refusal.contains("`Spent`, `Hours so far`"), "{refusal}");
}

#[test]
fn an_id_that_is_listed_twice_is_counted_once() {
    let read = backlog("id,size,effort\nA,1,5\nB,2,11\n", "id,size\nC,3\nD,4\nc,3\n,5\n,5\n", &[]).unwrap();
    assert_eq!((read.items.len(), read.findings.skipped[0].reason.as_str()), (4, "its id `c` is already on row 2"));
}

#[test]
fn a_range_is_a_guess_among_numbers_and_a_value_among_categories() {
    let history = "id,team,size,effort\nA,10-30,1,5\nB,30-60,2,11\nC,30..60,4,19\n";
    let describer = Describer::new(&read(history, "").history.columns);
    for range in ["30-60", "30..60", "30 – 60", "30 to 60"] {
        let item = backlog(history, &format!("id,team,size\nD,{range},{range}\n"), &[]).unwrap().items.remove(0);
        let project = describer.describe(&item.work).unwrap();
        assert_eq!(
            (&project.values[1], project.guesses),
            (&Value::Text(range.into()), vec![NumberRange { column: 2, low: 30.0, high: 60.0 }])
        );
    }
}

#[test]
fn an_empty_cell_is_blank_and_a_column_that_is_left_out_is_unknown() {
    let history = "id,kind,size,effort\nA,new,1,5\nB,old,2,11\n";
    let item = backlog(history, "id,size\nC,3\nD,\nE,4\n", &[]).unwrap().items.remove(0);
    let describer = Describer::new(&read(history, "").history.columns);
    assert_eq!(describer.describe(&item.work).unwrap().unknown, [1]);
    let item = backlog(history, "id,kind,size\nC,,3\n", &[]).unwrap().items.remove(0);
    assert_eq!(describer.describe(&item.work).unwrap().unknown, [0; 0]);
}

#[test]
fn a_labelled_figure_below_a_backlog_is_no_item_but_a_sparse_last_row_is() {
    let history = "name,kind,risk,size,effort\nAlpha,new,low,1,5\nBeta,old,high,2,11\n";
    let file = "name,kind,risk,size\nGamma,new,low,3\nDelta,,,4\nCapacity:,,,120\n";
    assert_eq!(names(backlog(history, file, &[])), ["Gamma", "Delta"]);
}

#[test]
fn a_row_of_units_below_the_header_is_no_item_and_a_missing_column_is_named_once() {
    let history = "id,size,kind,effort\nA,4,new,30\nB,9,old,70\nC,6,new,41\n";
    for units in [",-,-", ",(kloc),", ",[points],hours"] {
        assert_eq!(names(backlog(history, &format!("id,size,spent\n{units}\nD,5,\nE,7,\n"), &[])), ["D", "E"]);
    }
    let warnings = backlog(history, "id,size\nD,5\n", &[]).unwrap().findings.warnings;
    assert_eq!(warnings.iter().filter(|warning| warning.contains("has no `kind`")).count(), 1);
}
