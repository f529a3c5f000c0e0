//! Timesheets through the API and the command: added to each other, and joined to a tracker's export.

use std::ops::Range;

use chrono::{Days, NaiveDate};
use serde_json::{Value, json};

use crate::harness::{App, Home, number};
use crate::run::Run;

fn day(number: u64) -> NaiveDate {
    NaiveDate::from_ymd_opt(2026, 1, 5).unwrap() + Days::new(number)
}

/// Task `n` is worked on for five days from day `5n`, for `n % 4 + 1` hours a day.
fn timesheet(days: Range<u64>) -> String {
    let row = |number: u64| format!("{},u1,Payments,PAY-{} coding,{}\n", day(number), number / 5, number / 5 % 4 + 1);
    days.map(row).fold("Date,User,Project,Description,Hours\n".into(), |file, row| file + &row)
}

/// It logs no time, and its last item is open.
fn export(items: u64) -> String {
    let row = |n: u64| {
        let (status, resolved) =
            if n + 1 == items { ("To Do", String::new()) } else { ("Done", day(5 * n + 6).to_string()) };
        format!(
            "PAY-{n},{},{status},{},{resolved},{}\n",
            ["Bug", "Story"][n as usize % 2],
            day(0),
            14_400 * (n % 4 + 1)
        )
    };
    (0..items)
        .map(row)
        .fold("Issue key,Issue Type,Status,Created,Resolved,Original Estimate\n".into(), |file, row| file + &row)
}

/// The number of items in a state, and their effort.
fn held(app: &App, state: &str) -> (usize, f64) {
    let page = app.get(&format!("/datasets/work/projects?state={state}")).expect(200);
    let items = page["items"].as_array().unwrap();
    (items.len(), items.iter().filter_map(|item| item["effort"].as_f64()).sum())
}

fn upload(app: &App, file: String) -> Value {
    app.post("/datasets?name=work", file).expect(201)
}

fn add(app: &App, file: String) -> Value {
    let reply = app.post("/datasets/work/projects", file).expect(200);
    json!([reply["added"], reply["updated"], reply["rows"]])
}

#[test]
fn a_later_timesheet_continues_tasks_and_counts_nothing_twice() {
    let app = App::start();
    upload(&app, timesheet(0..42));
    assert_eq!([held(&app, "finished"), held(&app, "open")], [(7, 80.0), (2, 22.0)]);

    assert_eq!(add(&app, timesheet(38..63)), json!([5, 0, 12]));
    assert_eq!([held(&app, "finished"), held(&app, "open")], [(12, 150.0), (1, 3.0)]);
    assert_eq!([add(&app, timesheet(0..63)), add(&app, timesheet(10..20))], [json!([0, 0, 12]), json!([0, 0, 12])]);
    assert_eq!(app.get("/datasets/work/revisions").expect(200)["items"].as_array().unwrap().len(), 2);

    app.post("/datasets/work/undo", "").expect(200);
    assert_eq!([held(&app, "finished"), held(&app, "open")], [(7, 80.0), (2, 22.0)]);
    // This file does not name the two open tasks, and still shows that they have ended.
    assert_eq!(add(&app, timesheet(50..52)), json!([2, 0, 9]));
}

#[test]
fn an_export_with_no_time_gains_its_effort_from_a_timesheet() {
    let app = App::start();
    assert_eq!(upload(&app, export(21))["unit"], Value::Null);
    app.train(json!({"dataset": "work"}));
    assert_eq!(add(&app, timesheet(0..60)), json!([12, 0, 12]));
    assert_eq!(add(&app, timesheet(50..102)), json!([8, 0, 20]));
    assert_eq!([held(&app, "finished"), held(&app, "open")], [(20, 250.0), (1, 2.0)]);
    assert_eq!(add(&app, export(22)), json!([1, 0, 21]));

    app.train(json!({"dataset": "work"}));
    let answer = app.get("/estimate?Original%20Estimate=12").expect(200);
    assert!(answer["unit"] == "hours" && (number(&answer["estimate"]) / 15.0 - 1.0).abs() < 0.15, "{answer}");
    app.post("/schedule", json!({"model": "work@1", "next": 3})).expect(200);
    let foreign = timesheet(0..10).replace("PAY", "OPS");
    app.post("/datasets/work/projects", foreign).refused(422, "invalid_value", "none of its tasks is in the history");
}

#[test]
fn a_timesheet_gains_states_and_features_from_an_export() {
    let app = App::start();
    upload(&app, timesheet(0..100));
    assert_eq!(add(&app, export(21)), json!([1, 19, 20]));
    app.train(json!({"dataset": "work"}));
    let total = app.post("/backlog", export(21)).expect(200);
    assert!((number(&total["total"]["estimate"]) / 5.0 - 1.0).abs() < 0.15, "{total}");
}

#[test]
fn the_command_joins_them_with_no_server() {
    let home = Home::new();
    std::fs::write(home.folder().join("jira.csv"), export(21)).unwrap();
    std::fs::write(home.folder().join("time.csv"), timesheet(0..100)).unwrap();
    let run = |arguments: &str| Run::of(home.command().current_dir(home.folder()).args(arguments.split(' ')));
    run("upload jira.csv --timesheet time.csv --dry-run").says("20 projects, with effort in hours");
    run("estimate --history jira.csv --timesheet time.csv --backlog jira.csv --group-by Status").says("PAY-20");
    run("estimate --history time.csv --group-entries-by Date --done (blank)").says("hours");
    std::fs::copy(home.folder().join("jira.csv"), home.folder().join("copy.csv")).unwrap();
    run("upload jira.csv --timesheet copy.csv --dry-run").fails(3, "a row for each entry");
}
