//! Seeded searches for a misread or a panic. `PROPTEST_CASES=100000` makes them a longer fuzzing run.

use std::io::{Cursor, Read};

use effortcast::history::Value;
use effortcast::import::{self, Backlog, Dialect, Options};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::same_history::CLEAN;
use crate::tools::JIRA_PAGE;
use crate::trackers::JIRA;
use crate::workbooks::{SAVED, zipped};
use crate::{efforts, read, seeded};

const TEXTS: [&str; 10] = [
    CLEAN,
    JIRA,
    JIRA_PAGE,
    "Date,Who,Project,Task,Hours\n2026-03-02,a,P,A-1 x,2\n2026-03-03,b,P,A-1 x,1:30\n2026-03-12,a,P,A-2 y,1\n2026-03-13,a,P,A-2 y,4\n",
    "Task No,Developer,Min,Max,Hours,Developer hours\n1,a,1,5,3,1\n1,b,1,5,3,2\n2,a,2,9,8,3\n2,b,2,9,8,5\n",
    "Größe;Ende;Plankosten;Istkosten (€)\n1;4. März 2026;400k;1,2 Mio. €\n2;2026年3月9日;9;450 k€\n",
    "@relation r\n@attribute 'a b' {x,y}\n@attribute effort real\n@data\n'x',1\ny,2.5 % note\n",
    r#"{"size": 1, "tags": ["a", "b"], "effort": 2} {"size": null, "effort": "1h 30m"}"#,
    r#"[{"size": 1.234, "finished": "2026-03-04", "effort": 2}]"#,
    "ID,Work Item Type,Title 1,Title 2,State,Completed Work,Closed Date\n1,Bug,a,,Done,2,3/4/2026 9:15 AM\n2,Task,,b,Done,2,\n",
];
const SPLICES: [&str; 20] = [
    "",
    "\"",
    "'",
    ",",
    ";",
    "\n",
    "\r",
    "\\",
    "{",
    "[",
    "%",
    "é",
    "\u{feff}",
    "-",
    ":",
    "/",
    "99999999999",
    "1e999",
    "Total",
    "#",
];

fn damage() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let splice = prop_oneof![
        select(&SPLICES).prop_map(|splice| splice.as_bytes().to_vec()),
        prop::collection::vec(any::<u8>(), 1..4)
    ];
    prop::collection::vec((any::<Index>(), 0..4usize, splice), 1..6)
}

fn damaged(file: &[u8], damage: &[(Index, usize, Vec<u8>)], keep_length: bool) -> Vec<u8> {
    let mut file = file.to_vec();
    for (place, removed, splice) in damage {
        let start = place.index(file.len());
        let end = (start + if keep_length { splice.len() } else { *removed }).min(file.len() - 1);
        file.splice(start..end.max(start), splice.iter().copied());
    }
    file
}

/// Whatever is read must be sound, as a history, as a later upload and as a backlog.
fn is_sound_or_refused(file: &[u8]) {
    let Ok(import) = import::read(file, &Options::default()) else { return };
    let (columns, asked) = (import.history.columns.clone(), Dialect::default());
    for project in &import.history.training_set().projects {
        assert!(
            project.values.len() == columns.len()
                && project.values.iter().filter_map(Value::number).all(f64::is_finite)
        );
    }
    Backlog::read(file, &columns, (&asked, &import.dialect), &import::BacklogOptions::default()).ok();
    let again = import::read_more(file, columns, &Options::default(), &import.dialect);
    assert!(again.is_err() || again.unwrap().history.training_set().projects == import.history.training_set().projects);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_survives_any_separator(
        rows in prop::collection::vec(("[a-zé,;|\t\"' \n]{0,12}", 1..4_000_000u32), 2..20),
        separator in select(b",;\t|"),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["note", "effort"]).unwrap();
        for (note, quarters) in &rows {
            writer.write_record([format!("x{note}x"), (f64::from(*quarters) / 4.0).to_string()]).unwrap();
        }
        let import = read(writer.into_inner().unwrap(), "text=note");
        prop_assert_eq!(efforts(&import), rows.iter().map(|(_, quarters)| f64::from(*quarters) / 4.0).collect::<Vec<_>>());
        prop_assert!(import.history.training_set().values(0).zip(&rows).all(|(value, (note, _))| *value == Value::Text(["x", note, "x"].concat().into())));
    }

    #[test]
    fn damaged_text_is_sound_or_refused(file in select(&TEXTS), damage in damage()) {
        is_sound_or_refused(&damaged(file.as_bytes(), &damage, false));
    }

    #[test]
    fn a_damaged_workbook_is_sound_or_refused(file in select(&SAVED), damage in damage()) {
        // Damage to a zip stops at its checksums, so it is done to the parts.
        let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(file)) else {
            is_sound_or_refused(&damaged(file, &damage, true));
            return Ok(());
        };
        let parts: Vec<_> = (0..archive.len()).map(|index| {
            let (mut part, mut contents) = (archive.by_index(index).unwrap(), Vec::new());
            part.read_to_end(&mut contents).unwrap();
            let name = String::from_utf8_lossy(part.name_raw()).into_owned();
            let holds_cells = ["sheet1.xml", "content.xml"].iter().any(|end| name.ends_with(end));
            (name, if holds_cells { damaged(&contents, &damage[..1], false) } else { contents })
        }).collect();
        is_sound_or_refused(&zipped(&parts.iter().map(|(name, contents)| (name.as_str(), contents.as_slice())).collect::<Vec<_>>()));
    }
}
