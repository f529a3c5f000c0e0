//! Which rows of a plain table are finished.

use effortcast::history::Role;
use effortcast::import::{self, Options};

use crate::backlogs::{backlog, names};
use crate::{efforts, read, reasons, refused, warns, with_role};

/// Two projects that have ended, and one that has not.
fn sheet(heading: &str, ended: &str, open: &str) -> String {
    format!("id,size,effort,{heading}\nA,1,10,{ended}\nB,2,20,{ended}\nC,3,2,{open}\n")
}

#[test]
fn open_work_is_known_however_the_sheet_marks_it() {
    let words =
        ["WIP", "Started", "Paused", "In QA", "UAT", "Awaiting sign-off"].map(|word| sheet("Status", "Closed", word));
    let headings =
        ["Current Status", "Stage", "Phase", "Progress", "Delivery state"].map(|name| sheet(name, "Done", "Build"));
    let marks = [
        sheet("Completed", "Yes", "No"),
        sheet("Done?", "Y", "N"),
        sheet("Open/Closed", "Closed", "Open"),
        sheet("RAG status", "Complete", "Amber"),
        sheet("Finish", "2026-01-20", "ongoing"),
        sheet("Finished", "x", ""),
        sheet("Active?", "No", "Yes"),
        sheet("In progress (Y/N)", "N", "Y"),
        sheet("Still open", "", "x"),
        sheet("is_active", "false", "true"),
        sheet("StatusCode", "FINISHED", "STARTED"),
        sheet("End date", "2026-01-20", "").replace("effort", "Hours to date"),
    ];
    for file in words.iter().chain(&headings).chain(&marks) {
        let import = read(file, "");
        assert_eq!((efforts(&import), with_role(&import, Role::Feature)), (vec![10.0, 20.0], vec!["size"]), "{file}");
        assert_eq!(names(backlog(file, file, &[])), ["C"], "{file}");

        let lines: Vec<_> = file.lines().collect();
        let only_open = [lines[0], lines[3]].join("\n");
        let later =
            import::read_more(only_open.as_bytes(), import.history.columns, &Options::default(), &import.dialect)
                .unwrap();
        assert_eq!(
            Vec::from_iter(later.history.items.iter().map(|item| item.state)),
            [effortcast::history::State::Open],
            "{file}"
        );
    }
}

#[test]
fn what_only_looks_like_a_status_is_a_feature() {
    for file in [sheet("Phase", "Design", "Build"), sheet("Source", "closed", "open"), sheet("Offshore", "Yes", "No")] {
        assert_eq!(with_role(&read(&file, ""), Role::Feature).len(), 2, "{file}");
    }
}

#[test]
fn what_the_file_does_not_settle_is_asked_and_either_answer_is_taken() {
    let spare = "id,quote,effort,Hours left\nA,9,10,0\nB,20,20,0\nC,8,2,6\n".to_owned();
    for (file, if_open, if_finished) in [
        (sheet("Where", "Done", "In progress"), "status=Where", "feature=Where"),
        (sheet("End date", "2026-01-20", ""), "status=End date", "done=(blank)"),
        (sheet("Status", "Done", "With client"), "open=With client", "done=With client"),
        (sheet("Status", "Done", ""), "open=(blank)", "done=(blank)"),
        (spare, "status=Hours left", "done=(blank)"),
    ] {
        refused(&file, "", &format!("`{if_open}`"));
        refused(&file, "", &format!("`{if_finished}`"));
        assert_eq!(
            (efforts(&read(&file, if_open)), efforts(&read(&file, if_finished))),
            (vec![10.0, 20.0], vec![10.0, 20.0, 2.0]),
            "{file}"
        );
    }
    refused(sheet("Status", "valmis", "kesken"), "", "`kesken`, `valmis`");
    refused(sheet("Status", "valmis", "kesken"), "done=valmis", "`open=kesken`");
    assert_eq!(efforts(&read(sheet("Vaihe", "valmis", "kesken"), "done=valmis&open=kesken")), [10.0, 20.0]);
    refused(sheet("Active", "Yes", "Yes"), "", "`done=Yes`");
    refused(sheet("Where", "Done", "Open"), "status=Wher", "`Where`");
    warns(&read(sheet("Status", "Done", "Open"), "open=Opne"), "No row of the file has `Opne`");
}

#[test]
fn other_columns_settle_a_status_that_is_unknown_or_blank() {
    for (heading, ended, open) in
        [("Finished on", "2026-01-20", ""), ("Hours remaining", "0", "12"), ("% Complete", "100", "40")]
    {
        let file = format!(
            "id,Status,{heading},effort\nA,Done,{ended},10\nB,Live,{ended},20\nC,,{ended},30\nD,With client,{open},2\nE,,{open},3\n"
        );
        assert_eq!(efforts(&read(&file, "")), [10.0, 20.0, 30.0], "{file}");
    }
    // Open work has end dates too here, so they are only planned.
    let planned =
        "id,Status,End date,effort\nA,Done,2026-01-20,10\nB,In progress,2026-01-10,3\nC,With client,2026-01-12,2\n";
    refused(planned, "", "`With client`");
    refused("id,Active,Finished on,effort\nA,Yes,2026-01-20,10\nB,No,2026-01-10,3\n", "", "`Active` is `No`, `Yes`");
}

#[test]
fn work_with_hours_remaining_is_open_unless_the_file_says_otherwise() {
    for heading in ["Hours left", "Remaining", "Remaining estimate", "Hours to go"] {
        assert_eq!(efforts(&read(sheet(heading, "0", "30"), "")), [10.0, 20.0], "{heading}");
    }
    assert_eq!(efforts(&read("Status,Remaining,effort\nDone,4,10\nDone,0,20\n", "")), [10.0, 20.0]);
    assert_eq!(
        efforts(&read("quote,Remaining,effort\n14,4,10\n15,-5,20\n", "")),
        [10.0, 20.0],
        "what is left of a budget"
    );
}

#[test]
fn older_work_whose_date_was_not_noted_is_finished() {
    let import = read("id,Finished,effort\nA,,5\nB,2026-01-05,10\nC,,7\nD,2026-02-05,20\nE,2026-03-05,30\n", "");
    assert_eq!(efforts(&import).len(), 5);
    warns(&import, "no `Finished`, which are taken as finished: 2");
}

#[test]
fn dropped_work_is_known_by_a_flag_or_by_a_word_in_any_column() {
    assert_eq!(reasons(&read(sheet("Cancelled?", "No", "Yes"), "")), [("it was dropped (cancelled)", 1, 2.0)]);
    let import = read(sheet("Type", "Bug", "Spike"), "dropped=spike");
    assert_eq!((efforts(&import), with_role(&import, Role::Feature)), (vec![10.0, 20.0], vec!["size", "Type"]));
}

#[test]
fn a_labelled_figure_in_a_footer_is_no_project() {
    let numbered = "id,size,kind,effort\nP1,1,a,10\nP2,2,b,20\nP3,4,a,35\n";
    let named = "project,size,kind,effort\nNorth Mill,1,a,10\nHarbour,2,b,20\nOld Town,4,a,35\n";
    let bare = "id,effort\nP1,10\nP2,20\nP3,35\n";
    for (table, footer) in [
        (numbered, "Hourly rate,,,95\n"),
        (numbered, ",,Target for 2027,400\nPrepared by finance\n"),
        (named, "Total,7,,65\nBudget left,,,120\nContingency,,,15\n"),
        (named, "\nRate,EUR,,95\n"),
        (bare, "Hours per week,37.5\n"),
        (bare, "Rate:,95\n"),
    ] {
        assert_eq!(efforts(&read(format!("{table}{footer}"), "")), [10.0, 20.0, 35.0], "{table}{footer}");
    }
    for (table, last) in [(numbered, "P4,,,50\n"), (numbered, ",,a,50\n"), (named, "Quay,5,,50\n"), (bare, "Misc,50\n")]
    {
        assert_eq!(efforts(&read(format!("{table}{last}"), "")).len(), 4, "{table}{last}");
    }
}

#[test]
fn a_status_column_keeps_unfinished_work_out_but_a_missing_date_does_not() {
    let import = read(
        "id,status,finished,effort\nA,Done,2026-01-05,10\nB,In progress,,3\nC,Cancelled,,7\nD,done,,12\nE,cancelled,,9\n",
        "",
    );
    assert_eq!(efforts(&import), [10.0, 12.0]);
    assert_eq!(reasons(&import), [("it is not finished", 1, 3.0), ("it was dropped (cancelled)", 2, 16.0)]);
    assert_eq!(import.findings.left_out[1].largest[0].id.as_deref(), Some("E"));
    assert_eq!(efforts(&read("status,effort\nNew,1\nExisting,2\n", "")), [1.0, 2.0]);
}

#[test]
fn work_that_is_partly_done_is_not_learned() {
    assert_eq!(efforts(&read("% Complete,effort\n100%,10\n20%,3\n,12\n", "")), [10.0, 12.0]);
}
