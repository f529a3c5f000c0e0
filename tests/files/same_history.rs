//! One history, saved in many ways, gives one estimate.

use chrono::NaiveDate;
use effortcast::import::{Describer, Import};
use effortcast::methods::{Confidence, Interval, Progress};
use effortcast::model::{Model, Recipe};
use serde_json::{Value, json};

use crate::{read, refused};

pub const CLEAN: &str = include_str!("fixtures/bids.csv");
const FINISHED: usize = 1;
const SIZE: usize = 2;
const COMPLEXITY: usize = 4;
const EFFORT: usize = 6;

fn answer(import: &Import) -> [Interval; 2] {
    let model = Model::fit(&import.history.training_set(), &Recipe::default(), &Progress::default()).unwrap().model;
    ["", "500"].map(|quote| {
        let project = [("size", "40"), ("kind", "réparation"), ("complexity", "high"), ("quoted hours", quote)];
        let forecast = model.forecast(&Describer::new(model.columns()).read(project).unwrap());
        assert_eq!(forecast.caveats.len(), usize::from(quote.is_empty()));
        forecast.effort.interval(Confidence::USUAL)
    })
}

#[track_caller]
pub fn gives_the_same(files: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let expected = answer(&read(CLEAN, ""));
    for file in files {
        let import = read(&file, "");
        assert_eq!(
            (import.history.training_set().projects.len(), answer(&import)),
            (24, expected),
            "{}",
            String::from_utf8_lossy(file.as_ref())
        );
    }
}

pub fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    CLEAN.lines().map(|line| line.split(',').collect())
}

/// With each cell below the header rewritten by its column.
fn rewritten(separator: &str, cell: impl Fn(usize, &str) -> String) -> String {
    let body = rows().skip(1).map(|row| {
        row.iter().enumerate().map(|(column, text)| cell(column, text)).collect::<Vec<_>>().join(separator) + "\n"
    });
    rows().next().unwrap().join(separator) + "\n" + &body.collect::<String>()
}

fn with(column: usize, cell: impl Fn(&str) -> String) -> String {
    rewritten(";", |own, text| if own == column && !text.is_empty() { cell(text) } else { text.into() })
}

#[test]
fn any_separator_line_end_and_encoding() {
    gives_the_same([";", "\t", "|", ", ", " ; "].map(|separator| CLEAN.replace(',', separator)));
    gives_the_same(["\r\n", "\r", "\n\n", ",,\n"].map(|end| CLEAN.replace('\n', end)));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    gives_the_same([
        format!("\u{feff}{CLEAN}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
    ]);
}

#[test]
fn titles_empty_rows_totals_and_repeated_headers() {
    let sum = |count| rows().skip(1).take(count).map(|row| row[EFFORT].parse::<f64>().unwrap()).sum::<f64>();
    let (total, header) = (sum(24), CLEAN.lines().next().unwrap());
    gives_the_same([
        format!("Effort by project, 2025\nExported by finance\n\n{CLEAN}"),
        format!("sep=,\n{CLEAN},,,,,,\nFigures are provisional\n"),
        format!("{CLEAN}Total,,,,,,{total}\nAverage,,,,,,{}\n", total / 24.0),
        format!("{CLEAN},,,,,,{total}\n"),
        format!("{CLEAN},,,,GRAND TOTAL:,,99999\n"),
        CLEAN.replace("P11,", &format!("First half total,,,,,,{}\nP11,", sum(10))),
        CLEAN.replace("P11,", &format!("{header}\nP11,")),
    ]);
}

#[test]
fn letter_case_spaces_and_marks_for_missing() {
    gives_the_same([
        CLEAN.to_uppercase(),
        CLEAN.to_lowercase(),
        CLEAN.replacen('é', "e\u{301}", 1),
        rewritten(",", |_, cell| format!("\" {cell}  \"")),
    ]);
    gives_the_same(["?", "n/a", "N/A", "-", "NA", "null"].map(|mark| CLEAN.replace(",,", &format!(",{mark},"))));
    gives_the_same([with(COMPLEXITY, |rating| rating.split(' ').map(|word| &word[..1]).collect())]);
}

#[test]
fn decimal_commas_grouped_thousands_and_durations() {
    let grouped = |cell: &str, group: &str, mark: &str| {
        let text = format!("{:.2}", cell.parse::<f64>().unwrap()).replace('.', mark);
        if text.len() > 6 { format!("{}{group}{}", &text[..text.len() - 6], &text[text.len() - 6..]) } else { text }
    };
    let duration = |cell: &str, spell: fn(u32, u32) -> String| {
        let minutes = (60.0 * cell.parse::<f64>().unwrap()) as u32;
        spell(minutes / 60, minutes % 60)
    };
    gives_the_same([
        CLEAN.replace(',', ";").replace('.', ","),
        rewritten(",", |column, cell| {
            format!("\"{}\"", if column == SIZE { cell.replace('.', ",") } else { cell.into() })
        }),
        with(EFFORT, |cell| grouped(cell, ",", ".")),
        with(EFFORT, |cell| grouped(cell, ".", ",")),
        with(EFFORT, |cell| grouped(cell, "\u{a0}", ",")),
        with(EFFORT, |cell| duration(cell, |hours, minutes| format!("{}d {}h {minutes}m", hours / 8, hours % 8))),
        with(EFFORT, |cell| duration(cell, |hours, minutes| format!("{hours}:{minutes:02}"))),
    ]);
}

#[test]
fn the_usual_dates() {
    let serial = |day: &str| {
        (day.parse::<NaiveDate>().unwrap() - NaiveDate::from_ymd_opt(1899, 12, 30).unwrap()).num_days().to_string()
    };
    gives_the_same([with(FINISHED, serial)]);
    let formats =
        ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%-d %B %Y", "%b %-d, %Y", "%d/%b/%y 9:15 AM", "%Y-%m-%dT09:15:00Z"];
    gives_the_same(
        formats.map(|format| with(FINISHED, |day| day.parse::<NaiveDate>().unwrap().format(format).to_string())),
    );
}

#[test]
fn json_json_lines_and_arff() {
    let names = rows().next().unwrap();
    let cell = |text: &str| text.parse().unwrap_or_else(|_| if text.is_empty() { Value::Null } else { text.into() });
    let objects: Vec<Value> =
        rows().skip(1).map(|row| names.iter().copied().zip(row.into_iter().map(cell)).collect()).collect();
    let arff = "% Bids\n@RELATION bids\n@attribute ID string\n@attribute Finished date \"yyyy-MM-dd\"\n@attribute Size real % in kloc\n\
                @attribute Kind {new, migration, réparation}\n@attribute Complexity{low,nominal,high,'very high'}\n\
                @attribute 'Quoted hours' numeric\n@attribute Effort numeric\n\n@DATA\n"
        .to_owned()
        + &CLEAN.split_once('\n').unwrap().1.replace(",,", ",?,").replace("very high", " 'very high'").replace("new", "\"new\"");
    gives_the_same([
        json!(objects).to_string(),
        format!("{:#}", json!({"projects": objects})),
        objects.iter().map(|object| format!("{object}\r\n")).collect(),
        arff.replace('\n', "\r\n"),
    ]);
    refused(format!("// Bids\n{}", json!(objects)), "", "JSON with a comment");
}

#[test]
fn what_a_whole_column_leaves_in_doubt_is_refused_with_its_option() {
    let numbers = "size,effort\n5,\"1,234\"\n";
    refused(numbers, "", "column `effort` holds `1,234`");
    assert_eq!(
        ["decimal=point", "decimal=comma"].map(|query| crate::efforts(&read(numbers, query))),
        [[1234.0], [1.234]]
    );
    assert_eq!(crate::efforts(&read("size;effort\n2,5;1.234\n", "")), [1234.0]);

    let dates = "finished,effort\n03/04/2026,5\n05/06/2026,6\n";
    refused(dates, "date=finished", "`dates=dmy` or `dates=mdy`");
    crate::warns(&read(dates, ""), "`dates=dmy` or `dates=mdy`");
    assert_ne!(read(dates, "dates=dmy").history, read(dates, "dates=mdy").history);

    refused("size,effort\n1,2d\n2,3\n", "", "`unit=hours` or `unit=days`");
    assert_eq!(crate::efforts(&read("size,effort\n1,2d\n2,3\n3,4h\n", "unit=person-days")), [2.0, 3.0, 0.5]);
}
