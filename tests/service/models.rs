use effortcast::import::{Describer, Options, read};
use effortcast::methods::Progress;
use effortcast::model::{Model, Recipe};
use serde_json::json;

use crate::harness::{App, number, pluck};
use crate::histories::bids;

#[test]
fn a_model_reports_what_it_learned_in_plain_words() {
    let app = App::start();
    let model = app.learn("bids", bids(150));
    assert_eq!((&model["name"], &model["version"], &model["progress"]), (&json!("bids"), &json!(1), &json!(1.0)));
    let report = &model["report"];
    assert_eq!((&report["rows"], &report["held_out"]["count"]), (&json!(150), &json!(150)));
    assert_eq!(pluck(&report["drivers"], "feature"), json!(["size", "language"]));
    assert_eq!(report["drivers"][0]["direction"]["kind"], "rises");
    assert_eq!(report["drivers"][1]["direction"]["most"], "cobol");
    let summary = model["summary"].to_string();
    for words in [
        "It learned from 150 projects",
        "Their typical effort was",
        "The 80% range held",
        "`size` matters most",
        "`cobol` takes most",
    ] {
        assert!(summary.contains(words), "{summary} lacks {words}");
    }
}

#[test]
fn a_name_serves_its_newest_version() {
    let app = App::start();
    let first = app.learn("bids", bids(20));
    let answering = |reference: &str| {
        app.get(&format!("/estimate?model={reference}&size=50")).expect(200)["model"]["version"].clone()
    };
    assert_eq!(answering("bids"), 1);
    app.train(json!({"dataset": first["dataset"], "seed": 2}));
    assert_eq!(["bids", "bids@1", first["id"].as_str().unwrap()].map(answering), [2, 1, 1]);
    assert_eq!(pluck(&app.get("/models?name=bids&dataset=bids").expect(200)["items"], "version"), json!([2, 1]));

    app.delete("/models/bids").refused(422, "ambiguous", "bids@2");
    app.delete("/models/bids@2").expect(204);
    assert_eq!(answering("bids"), 1);
    assert_eq!(app.train(json!({"dataset": "bids"}))["version"], 3);
}

/// This holds on each database, so they agree with each other too.
#[test]
fn the_service_gives_the_model_that_the_library_does() {
    let app = App::start();
    app.upload("bids", bids(60));
    app.train(json!({"dataset": "bids", "seed": 5}));
    let history = read(bids(60).as_bytes(), &Options::for_target("effort")).unwrap().history;
    let model = Model::fit(&history.training_set(), &Recipe { seed: 5, ..Recipe::default() }, &Progress::default())
        .unwrap()
        .model;
    let forecast =
        model.forecast(&Describer::new(&history.columns).read([("size", "50"), ("language", "go")]).unwrap());
    assert_eq!(number(&app.get("/estimate?size=50&language=go").expect(200)["estimate"]), forecast.effort.median());
}

#[test]
fn the_paper_method_tunes_what_is_left_out() {
    let app = App::start();
    app.upload("bids", bids(30));
    let model =
        app.train(json!({"dataset": "bids", "method": "synb-rvm-paper", "params": {"bags": 5, "combine": "hist2d"}}));
    let params = &model["report"]["params"];
    assert_eq!((&params["bags"], &params["combine"]), (&json!(5), &json!("hist2d")));
    assert!(
        (0.1..15.0).contains(&number(&params["width"])) && [0.01, 0.1, 0.3].contains(&number(&params["displacement"]))
    );
    assert_eq!(app.get("/estimate?size=100&language=go").expect(200)["model"]["method"], "synb-rvm-paper");
    app.post("/estimate", json!({"projects": [{"size": 5}, {"size": 6}], "total": true})).refused(
        422,
        "unanswerable",
        "synb-rvm",
    );
}

#[test]
fn what_cannot_be_learned_is_refused_at_once() {
    let app = App::start();
    app.upload("short", bids(7));
    app.upload("flat", format!("size,effort\n{}", "1,8\n2,8\n".repeat(40)));
    app.upload("long", bids(2_001));
    let train = |request| app.post("/models", request);
    let paper = |params| train(json!({"dataset": "long", "method": "synb-rvm-paper", "params": params}));
    train(json!({"dataset": "short"})).refused(422, "unlearnable", "at least 8");
    train(json!({"dataset": "flat"})).refused(422, "unlearnable", "same effort");
    train(json!({"dataset": "long", "params": {"bags": 3}})).refused(422, "invalid_value", "`bags`");
    train(json!({"dataset": "long", "method": "magic"})).refused(400, "malformed_request", "synb-rvm-paper");
    paper(json!({})).refused(422, "unlearnable", "2000");
    paper(json!({"bags": 1_000_000})).refused(422, "invalid_value", "200");
    paper(json!({"widht": 1})).refused(422, "invalid_value", "`width`");
    assert_eq!(app.get("/models").expect(200)["items"], json!([]));

    app.post("/datasets/flat/projects", "size,effort\n3,9\n").expect(200);
    app.train(json!({"dataset": "flat"}));
}
