//! What a released version stored opens whole: as a SQLite file, as a Postgres database, and as an export.
//!
//! Each folder of `fixtures/` was written once, by `NEW_FIXTURE=FOLDER cargo test --test service write_a_fixture -- --ignored`,
//! on the database that the tests ran on. None is ever written again.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use reqwest::Method;
use serde_json::{Map, Value, json};

use crate::backup::{answers, export, furnished, restored};
use crate::harness::{App, Home, Reply, execute, number, pluck};
use crate::histories::{bids, tickets, without_ids};
use crate::trackers::fake::{Dialect, Fake};

const FURTHER_QUESTIONS: [&str; 6] = [
    "/estimate?model=tickets@1&title=mend+the+export&labels=api;bug&estimate=4",
    "/estimate?model=tickets&title=mend+the+export&labels=api;bug&estimate=4&days_open=5&spent=3",
    "/estimate?model=unnamed&size=40&language=go",
    "/estimate?model=bdf&size=40&language=go",
    "/models/tickets/track-record",
    "/forecasts?model=tickets",
];

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/service/fixtures")
}

fn folders_with(file: &str) -> Vec<PathBuf> {
    let folders = std::fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders.filter(|folder| folder.join(file).exists()).collect();
    assert!(!folders.is_empty(), "no fixture has {file}");
    folders
}

/// Adds texts, dates, open work, a kept total, a second version, a history with no ids, and a revoked key.
fn furnish_further(app: &App) {
    let options = "id=id&date=finished&created=created&estimate=estimate&text=title&labels=labels";
    app.post(&format!("/datasets?name=tickets&target=effort&unit=hours&{options}"), tickets(40)).expect(201);
    app.train(json!({"dataset": "tickets"}));
    let items = ["T-41", "T-42", "T-50"].map(|id| json!({"id": id, "project": {"estimate": 4}, "spent": 0}));
    app.post("/forecasts", json!({"model": "tickets", "id": "R1", "items": items, "p": [0.9]})).expect(201);
    app.post("/datasets/tickets/projects", tickets(50)).expect(200);
    app.train(json!({"dataset": "tickets"}));
    app.learn("unnamed", without_ids(&bids(20)));
    app.train(json!({"dataset": "bids", "name": "bdf", "method": "log-linear", "params": {"interval": "bdf"}}));
    app.key("write");
    app.delete("/keys/write").expect(204);
}

#[test]
#[ignore = "it writes a new folder, once for each released format"]
fn write_a_fixture() {
    let folder = fixtures().join(std::env::var_os("NEW_FIXTURE").unwrap());
    let (app, key) = furnished(&Fake::start(Dialect::JiraDc));
    furnish_further(&app);
    let replies: Map<_, _> = FURTHER_QUESTIONS.iter().map(|&path| (path.into(), app.get(path).expect(200))).collect();
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("answers.json"), answers(&app).to_string()).unwrap();
    std::fs::write(folder.join("further.json"), json!({"read_key": key, "replies": replies}).to_string()).unwrap();
    let Some(url) = app.home.postgres_url() else {
        std::fs::copy(export(&app.home), folder.join("export.jsonl")).unwrap();
        app.home.query(format!("VACUUM INTO '{}'", folder.join("effortcast.db").display()).leak());
        return;
    };
    let dump = Command::new("pg_dump").args(["--inserts", "--no-owner", "--no-comments", &url]).output().unwrap();
    assert!(dump.status.success(), "{dump:?}");
    // Only psql reads the lines that start with a backslash.
    let statements = str::from_utf8(&dump.stdout).unwrap().lines().filter(|line| !line.starts_with('\\'));
    std::fs::write(folder.join("postgres.sql"), statements.map(|line| format!("{line}\n")).collect::<String>())
        .unwrap();
}

/// A home for each released database, on that Postgres server or else on SQLite, with its folder of fixtures.
pub fn released(server: Option<&str>) -> impl Iterator<Item = impl FnOnce() -> (Arc<Home>, PathBuf)> {
    let file = if server.is_some() { "postgres.sql" } else { "effortcast.db" };
    folders_with(file).into_iter().map(move |folder| {
        move || {
            let home = Home::on(server.map(String::from));
            match home.postgres_url() {
                Some(url) => execute(&url, std::fs::read_to_string(folder.join(file)).unwrap()),
                None => drop(std::fs::copy(folder.join(file), home.folder().join(file)).unwrap()),
            }
            (home, folder)
        }
    })
}

#[test]
fn every_released_sqlite_file_opens_whole() {
    for (home, folder) in released(None).map(|load| load()) {
        assert_whole(&App::start_in(&home), &folder);
    }
}

#[test]
fn every_released_export_is_restored_whole() {
    for folder in folders_with("export.jsonl") {
        assert_whole(&restored(Home::new(), &folder.join("export.jsonl")), &folder);
    }
}

#[cfg(feature = "postgres-tests")]
#[test]
fn every_released_postgres_database_opens_whole() {
    let cluster = crate::postgres::cluster::Cluster::start();
    for (home, folder) in released(Some(&cluster.url("localhost", cluster.port, "ours"))).map(|load| load()) {
        assert_whole(&App::start_in(&home), &folder);
    }
}

pub fn assert_whole(app: &App, folder: &Path) {
    let read = |file: &str| std::fs::read_to_string(folder.join(file)).ok().map(|text| text.parse::<Value>().unwrap());
    assert_still_says(&answers(app), &read("answers.json").unwrap());
    // The first fixture has no such file.
    if let Some(further) = read("further.json") {
        for (path, then) in further["replies"].as_object().unwrap() {
            assert_still_says(&app.get(path).expect(200), then);
        }
        let as_reader =
            |path| Reply::to(app.bare(Method::GET, path).bearer_auth(further["read_key"].as_str().unwrap()));
        assert_eq!(as_reader("/models").expect(200), app.get("/models").expect(200));
        assert_eq!(pluck(&as_reader("/workspaces").expect(200)["items"], "name"), json!(["default"]));
        assert_can_be_built_on(app);
    }
}

/// Its models have been stored again, and what it holds can be listed, added to and undone.
fn assert_can_be_built_on(app: &App) {
    assert_eq!(app.home.query(r#"SELECT fitted FROM fitted_models WHERE fitted LIKE '{"format":1,%'"#), [""; 0]);
    assert_eq!(app.post("/datasets/unnamed/projects", without_ids(&bids(22))).expect(200)["added"], 2);
    let open = app.get("/datasets/tickets/projects?state=open").expect(200);
    assert_eq!(pluck(&open["items"], "id"), json!(["t-46", "t-47", "t-48", "t-49", "t-50"]));
    assert_eq!(app.post("/datasets/tickets/undo", "").expect(200)["rows"], 35);
}

/// Fields may be added, sentences reworded, and the last digits differ between processors. A model may be fitted again,
/// and then answers a little differently, and has a new report. A kept forecast stays as it was.
fn assert_still_says(now: &Value, then: &Value) {
    match then {
        Value::Object(fields)
            if fields.contains_key("intervals") && fields.contains_key("model") && !fields.contains_key("forecast") =>
        {
            assert_eq!([&now["model"], &now["unit"]], [&then["model"], &then["unit"]]);
            if then["warnings"].to_string().contains("missing_feature") || then["model"]["name"] == "bdf" {
                // Format 1 took a feature that was left out as blank, and its `bdf` ranges were too narrow.
                let [lower, upper] = ["lower", "upper"].map(|bound| number(&now["intervals"][0][bound]));
                return assert!((lower..=upper).contains(&number(&then["estimate"])), "{now} was {then}");
            }
            for figure in ["/estimate", "/intervals/0/lower", "/intervals/0/upper"] {
                let [now, then] = [now, then].map(|answer| number(answer.pointer(figure).unwrap()));
                assert!((now / then - 1.0).abs() < 0.15, "{figure} is {now}, and was {then}");
            }
        }
        Value::Object(fields) => {
            let changing = ["summary", "verdict", "message", "held_out", "drivers"];
            let lasting = fields.iter().filter(|(name, _)| !changing.contains(&name.as_str()));
            lasting.for_each(|(name, then)| assert_still_says(&now[name], then));
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().unwrap().len(), items.len(), "{now} was {then}");
            items.iter().enumerate().for_each(|(place, then)| assert_still_says(&now[place], then));
        }
        Value::Number(_) => {
            assert!((number(now) - number(then)).abs() <= 1e-6 * number(then).abs(), "{now} was {then}")
        }
        _ => assert_eq!(now, then),
    }
}
