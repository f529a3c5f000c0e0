//! Which rows of a plain table are finished.

use effortcast::history::Role;
use effortcast::import::{self, Dialect};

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
        sheet("End date", "2026-01-20", "").replace("effort", "Hours to date"),
    ];
    for file in words.iter().chain(&headings).chain(&marks) {
        let import = read(file, "");
        assert_eq!((efforts(&import), with_role(&import, Role::Feature)), (vec![10.0, 20.0], vec!["size"]), "{file}");
        assert_eq!(names(backlog(file, file, &[])), ["C"], "{file}");

        let lines: Vec<_> = file.lines().collect();
        let only_open = [lines[0], lines[3]].join("\n");
        let later =
            import::read_more(only_open.as_bytes(), import.history.columns, &Dialect::default(), &import.dialect)
                .unwrap();
        assert_eq!((later.history.projects.len(), later.open.len()), (0, 1), "{file}");
    }
}

#[test]
fn what_only_looks_like_a_status_is_a_feature() {
    for file in [sheet("Phase", "Design", "Build"), sheet("Source", "closed", "open"), sheet("Offshore", "Yes", "No")] {
        assert_eq!(with_role(&read(&file, ""), Role::Feature).len(), 2, "{file}");
    }
}

#[test]
fn a_doubt_about_open_work_names_the_option_that_settles_it() {
    for (file, option) in [
        (sheet("Where", "Done", "In progress"), "status=Where"),
        (sheet("End date", "2026-01-20", ""), "status=End date"),
        (sheet("Status", "Done", "With client"), "open=With client"),
        (sheet("Status", "Done", ""), "open=(blank)"),
    ] {
        let import = read(&file, "");
        assert_eq!(efforts(&import).len(), 3);
        warns(&import, &format!("`{option}`"));
        assert_eq!(efforts(&read(&file, option)), [10.0, 20.0]);
    }
    assert_eq!(efforts(&read(sheet("Vaihe", "valmis", "kesken"), "done=valmis&open=kesken")), [10.0, 20.0]);
    warns(&read(sheet("Hours left", "0", "30"), "target=effort"), "above zero, which are taken as finished: 1");
    refused(sheet("Where", "Done", "Open"), "status=Wher", "`Where`");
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
