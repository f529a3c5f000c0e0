//! Kept forecasts, and the track record.

use serde_json::{Value, json};

use crate::harness::{App, number, pluck};
use crate::histories::bids;

/// Its range for the usual project, of size 40 in `go`, is about 135 to 295.
fn app() -> App {
    let app = App::start();
    app.learn("bids", bids(120));
    app
}

fn keep(app: &App, id: &str, size: u32) -> Value {
    app.post("/forecasts", json!({"model": "bids", "id": id, "project": {"size": size, "language": "go"}})).expect(201)
}

fn finish(app: &App, rows: &str) {
    app.post("/datasets/bids/projects", format!("id,effort\n{rows}")).expect(200);
}

/// Open, scored, and the hit rate.
fn standing(app: &App) -> Value {
    let record = app.get("/models/bids/track-record").expect(200);
    json!([record["open"], record["scored"], record["levels"][0]["hit"]])
}

#[test]
fn a_forecast_is_scored_once_and_again_when_its_actual_is_corrected() {
    let app = app();
    assert_eq!(standing(&app), json!([0, 0, null]));
    let first = keep(&app, "N1", 400);
    assert_eq!(first["intervals"], app.get("/estimate?size=400&language=go").expect(200)["intervals"]);
    keep(&app, " n1 ", 40);
    keep(&app, "N2", 40);
    assert_eq!(standing(&app), json!([2, 0, null]));
    finish(&app, "n1,200\n");
    assert_eq!(standing(&app), json!([1, 1, 1.0]));
    finish(&app, "N1,2000\n");
    assert_eq!(standing(&app), json!([1, 1, 0.0]));
    assert_eq!(app.get(&format!("/forecasts/{}", first["forecast"].as_str().unwrap())).expect(200), first);
    assert_eq!(pluck(&app.get("/forecasts?model=bids&id=N1").expect(200)["items"], "id"), json!(["n1", "N1"]));
}

#[test]
fn one_made_after_the_actual_never_counts() {
    let app = app();
    assert_eq!(keep(&app, "P7", 40)["late"], true);
    finish(&app, "P7,200\n");
    let record = app.get("/models/bids/track-record").expect(200);
    assert_eq!((&record["scored"], &record["open"], &record["late"]), (&json!(0), &json!(0), &json!(1)));
}

#[test]
fn it_outlives_its_version_and_goes_only_with_its_dataset() {
    let app = app();
    keep(&app, "N1", 40);
    app.delete("/models/bids@1").expect(204);
    finish(&app, "N1,200\n");
    assert_eq!(standing(&app), json!([0, 1, 1.0]));
    app.delete("/datasets/bids").refused(409, "dataset_in_use", "forecasts (1)");
    assert_eq!(app.train(json!({"dataset": "bids"}))["version"], 2);
    app.delete("/datasets/bids?cascade=true").expect(204);
    assert_eq!(app.get("/forecasts").expect(200)["items"], json!([]));
    app.get("/models/bids/track-record").refused(404, "not_found", "bids");
}

#[test]
fn an_upload_of_open_work_shows_certain_misses_and_which_forecast_came_before_the_work() {
    let app = app();
    let upload =
        |rows: &str| app.post("/datasets/bids/projects", format!("id,status,effort\nP1,Done,100\n{rows}")).expect(200);
    keep(&app, "N1", 4);
    keep(&app, "N1", 40);
    keep(&app, "N2", 40);
    upload("N1,Open,5\nN2,Open,10\n");
    keep(&app, "N1", 400);
    upload("N1,Done,200\nN2,In progress,900\n");
    let record = app.get("/models/bids/track-record").expect(200);
    assert_eq!(
        (standing(&app), &record["levels"][0]["certain_misses"], &record["open_share"]),
        (json!([1, 1, 1.0]), &json!(1), &json!(0.5))
    );
    assert_eq!(pluck(&record["certain_misses"], "id"), json!(["N2"]));
}

#[test]
fn a_total_is_scored_on_its_listed_items_when_the_last_has_finished() {
    let app = app();
    let items = json!([{"id": 1001, "project": {"size": 40, "language": "go"}}, {"id": "N2", "project": {"size": 40, "language": "go"}, "spent": 50}]);
    let kept = app.post("/forecasts", json!({"id": "Release 4", "items": items, "scope_growth": 2})).expect(201);
    assert!(kept["items"] == json!(["1001", "N2"]) && number(&kept["intervals"][0]["lower"]) > 600.0, "{kept}");
    let total = || app.get("/models/bids/track-record").expect(200)["each_total"][0].clone();
    assert_eq!((&total()["held"], &total()["spent"]), (&Value::Null, &json!(50.0)));
    finish(&app, "1001,5000\n");
    assert_eq!((&total()["held"], &total()["actual"]), (&json!(false), &Value::Null));
    finish(&app, "1001,190\nN2,220\n");
    assert_eq!(
        (&total()["held"], &total()["actual"], standing(&app)),
        (&json!(true), &json!(410.0), json!([0, 2, 1.0]))
    );
}

#[test]
fn the_record_is_sliced_set_beside_the_team_and_tells_of_drift() {
    let rows = |ids: std::ops::Range<usize>, factor: f64| -> String {
        let row = |id: usize| {
            format!(
                "T{id},2026-{:02}-05,{},10,{}\n",
                1 + id / 15,
                ["red", "blue"][id % 2],
                factor * (8 + id % 5) as f64
            )
        };
        ids.map(row).collect()
    };
    let app = App::start();
    app.learn("bids", format!("id,finished,team,estimate,effort\n{}", rows(0..60, 1.01)));
    for id in 60..90 {
        app.post(
            "/forecasts",
            json!({"id": format!("T{id}"), "project": {"Team": (["red", "Blue"][id % 2]), "estimate": 10}}),
        )
        .expect(201);
    }
    app.post("/datasets/bids/projects", format!("id,finished,team,estimate,effort\n{}", rows(60..90, 2.0))).expect(200);
    let record = app.get("/models/bids/track-record").expect(200);
    assert_eq!(
        (pluck(&record["periods"], "name"), pluck(&record["groups"], "scored")),
        (json!(["2026-05", "2026-06"]), json!([15, 15]))
    );
    assert_eq!((&record["team"]["factor"], &record["drift"]["sign"]), (&json!(2.0), &json!("takes_more")));
    assert!(
        (number(&record["bias"]["factor"]) - 2.0).abs() < 0.1
            && record["summary"][0].as_str().unwrap().contains("has drifted"),
        "{record}"
    );
    assert_eq!(
        pluck(&app.get("/models/bids/track-record?period=year").expect(200)["periods"], "name"),
        json!(["2026"])
    );
    app.get("/models/bids/track-record?group_by=taem").refused(422, "unknown_name", "`team`");
}

#[test]
fn what_could_never_be_scored_is_refused_and_nothing_is_kept() {
    let app = app();
    let item = |id: &str, size: Value| json!({"id": id, "project": {"size": size}});
    for (request, status, code, words) in [
        (json!({"project": {}}), 400, "malformed_request", "`id`"),
        (json!({"id": "N1"}), 400, "malformed_request", "`project`"),
        (json!({"id": " ", "project": {}}), 422, "invalid_value", "`id`"),
        (json!({"id": "a\u{0}", "project": {}}), 422, "invalid_value", "`id`"),
        (
            json!({"id": "R", "items": [item("N1", json!(1)), item("n1", json!(1))]}),
            422,
            "invalid_value",
            "list each once",
        ),
        (json!({"id": "R", "items": [item("N1", json!(1)), item("N2", json!("big"))]}), 422, "invalid_value", "`N2`"),
    ] {
        app.post("/forecasts", request).refused(status, code, words);
    }
    app.post("/datasets?name=nameless&target=effort&ignore=id", bids(20)).expect(201);
    app.train(json!({"dataset": "nameless"}));
    app.post("/forecasts", json!({"model": "nameless", "id": "N1", "project": {}})).refused(
        422,
        "unanswerable",
        "no column of ids",
    );
    assert_eq!(app.get("/forecasts").expect(200)["items"], json!([]));
}

#[test]
fn a_file_of_open_work_alone_brings_no_actual_and_its_miss_cannot_be_forecast_away() {
    let app = App::start();
    app.learn("bids", bids(120).replace("id,", "status,id,").replace("\nP", "\nDone,P"));
    let upload = |rows: &str| app.post("/datasets/bids/projects", format!("id,status,effort\n{rows}")).expect(200);
    keep(&app, "N1", 40);
    assert_eq!(upload("N1,Open,900\n")["added"], 0);
    app.post("/forecasts", json!({"id": "N1", "project": {"size": 200, "language": "go"}, "spent": 0})).expect(201);
    upload("N1,Done,1000\n");
    assert_eq!(standing(&app), json!([0, 1, 0.0]));

    assert_eq!(upload("N1,Open,900\n")["reopened"], 0, "that is an old file");
    let reopened = upload("N1,Open,1200\n");
    assert_eq!(
        (&reopened["reopened"], &reopened["rows"], standing(&app)),
        (&json!(1), &json!(120), json!([1, 0, null]))
    );
    assert_eq!(app.train(json!({"dataset": "bids"}))["report"]["rows"], 120);
    assert_eq!(upload("N1,Done,1300\n")["rows"], 121);
}

#[test]
fn a_dropped_item_ends_its_total_and_commitments_are_scored() {
    let app = app();
    let items = |ids: &[&str]| {
        ids.iter().map(|id| json!({"id": id, "project": {"size": 40, "language": "go"}})).collect::<Vec<_>>()
    };
    app.post("/forecasts", json!({"id": "R", "items": items(&["A", "B"]), "p": [0.85]})).expect(201);
    app.post("/forecasts", json!({"id": "R", "items": items(&["C"])})).expect(201);
    app.post("/datasets/bids/projects", "id,status,effort\nA,Done,50\nB,Cancelled,20\n").expect(200);
    let record = app.get("/models/bids/track-record").expect(200);
    assert_eq!((pluck(&record["each_total"], "actual"), &record["withdrawn"]), (json!([70.0, null]), &json!(1)));
    assert_eq!((&record["levels"][0]["hit"], &record["commitments"][0]["hit"]), (&json!(0.0), &json!(1.0)));
}

#[test]
fn a_mistyped_forecast_is_replaced_or_retracted_and_stays_on_record() {
    let app = App::start();
    app.learn("bids", bids(30));
    let keep = |id: &str, size: u32| {
        app.post("/forecasts", json!({"id": id, "project": {"size": size, "language": "go"}})).expect(201)
    };
    let retract =
        |kept: &Value| app.post(&format!("/forecasts/{}/retract", kept["forecast"].as_str().unwrap()), "").expect(200);
    let counts = || {
        let record = app.get("/models/bids/track-record").expect(200);
        json!([
            record["scored"],
            record["levels"][0]["hit"],
            record["replaced"],
            record["retracted"],
            record["totals"]["open"]
        ])
    };
    let (_mistyped, right) = (keep("N1", 4_000), keep("N1", 40));
    let items = ["N1", "N2"].map(|id| json!({"id": id, "project": {"size": 4_000}}));
    let total = app.post("/forecasts", json!({"id": "R1", "items": items})).expect(201);
    app.post("/datasets/bids/projects", "id,effort\nN1,200\n").expect(200);
    assert_eq!(counts(), json!([1, 0.0, 2, 0, 1]));

    let retracted = retract(&total);
    assert!(retracted["retracted_at"].is_string() && retracted["estimate"] == total["estimate"]);
    assert_eq!((retract(&total), counts()), (retracted, json!([1, 1.0, 1, 3, 0])));
    assert_eq!(app.get("/forecasts").expect(200)["items"].as_array().unwrap().len(), 5);
    assert_eq!(app.get("/audit").expect(200)["items"][0]["action"], "retract_forecast");

    let run = |words: &[&str]| {
        crate::run::Run::of(app.home.command().env("EFFORTCAST_ADMIN_KEY", crate::harness::ADMIN_KEY).args(words))
    };
    run(&["forecasts", "retract", right["forecast"].as_str().unwrap()]).says("Retracted that forecast of `N1`");
    assert_eq!(run(&["forecasts", "list", "--id", "n1"]).says("bids@1").out.matches("retracted").count(), 2);
}
