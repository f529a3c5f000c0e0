use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{App, Reply, eventually, number, pluck};
use crate::histories::bids;

fn evaluate(app: &App, request: Value) -> Reply {
    Reply::to(app.request(Method::POST, "/evaluations").header("Prefer", "wait=300").json(&request))
}

#[test]
fn results_come_in_the_order_asked_and_go_with_their_dataset() {
    let app = App::start();
    app.upload("bids", bids(60));
    let methods = json!([{"method": "atlm", "params": {"interval": "empirical"}}, {"method": "linear", "params": {"features": ["language"]}}]);
    let reply = evaluate(
        &app,
        json!({"dataset": "bids", "scheme": {"kind": "cv", "folds": 5, "repeats": 3}, "seed": 1, "methods": methods}),
    );
    let path = reply.headers["location"].to_str().unwrap().to_owned();
    let evaluation = reply.expect(201);
    let results = &evaluation["results"];
    assert_eq!((pluck(results, "method"), pluck(results, "count")), (json!(["atlm", "linear"]), json!([180, 180])));
    assert!(number(&results[0]["sa"]) > 0.6 && number(&results[1]["sa"]) < 0.4);
    assert!(number(&results[1]["against_first"]["wilcoxon_p"]) < 0.001 && results[1]["against_first"]["a12"] == 1.0);
    assert_eq!((&evaluation["history"]["size"], &evaluation["unit"]), (&json!("size"), &json!("hours")));
    assert_eq!(app.get(&path).expect(200), evaluation);
    assert_eq!(pluck(&app.get("/evaluations").expect(200)["items"], "id"), json!([evaluation["id"]]));

    app.post(&format!("{path}/cancel"), "").refused(409, "job_ended", "ready");
    app.delete("/datasets/bids").expect(204);
    app.get(&path).refused(404, "not_found", "evaluation");
}

#[test]
fn a_long_evaluation_shows_progress_leaves_room_for_training_and_can_be_cancelled() {
    let app = App::start();
    app.upload("bids", bids(30));
    app.upload("slow", bids(20));
    app.hold_jobs("slow");
    let request = json!({"dataset": "slow", "methods": [{"method": "atlm"}]});
    let path = format!("/evaluations/{}", app.post("/evaluations", request).expect(202)["id"].as_str().unwrap());
    eventually(|| (number(&app.get(&path).expect(200)["progress"]) > 0.0).then_some(()));
    app.train(json!({"dataset": "bids"}));
    assert_eq!(app.post(&format!("{path}/cancel"), "").expect(200)["status"], "cancelled");
    assert_eq!(
        evaluate(&app, json!({"dataset": "bids", "methods": [{"method": "atlm"}]})).expect(201)["status"],
        "ready"
    );
    app.delete(&path).expect(204);
}

#[test]
fn a_plan_that_cannot_be_run_is_refused_at_once() {
    let app = App::start();
    app.upload("bids", bids(20));
    app.upload("short", bids(8));
    for (request, words) in [
        (json!({"dataset": "short"}), "too short to tell"),
        (json!({"dataset": "bids", "scheme": {"kind": "time"}}), "`date`"),
        (json!({"dataset": "bids", "scheme": {"kind": "cv", "folds": 1}}), "`folds`"),
        (json!({"dataset": "bids", "scheme": {"kind": "holdout", "test": ["P99"]}}), "`P99`"),
        (json!({"dataset": "bids", "methods": []}), "`methods`"),
        (json!({"dataset": "bids", "methods": [{}, {"method": "knn", "params": {"k": 0}}]}), "method 2: `k`"),
        (json!({"dataset": "bids", "methods": [{"method": "tree", "params": {"interval": "native"}}]}), "no `native`"),
        (json!({"dataset": "bids", "methods": [{"params": {"features": ["sise"]}}]}), "did you mean `size`"),
    ] {
        evaluate(&app, request).refused(422, "invalid_value", words);
    }
}

#[test]
fn a_union_covers_every_rival() {
    let app = App::start();
    app.learn("bids", bids(40));
    let projects = json!([{"size": 30, "language": "go"}, {"size": 90, "language": "go"}]);
    let reply = app.post("/estimate", json!({"projects": projects, "union": true})).expect(200);
    let bound = |rival: usize, side: &str| &reply["estimates"][rival]["intervals"][0][side];
    assert_eq!(
        reply["union"]["intervals"],
        json!([{"cl": 0.8, "lower": bound(0, "lower"), "upper": bound(1, "upper")}])
    );
    app.post("/estimate", json!({"projects": projects, "union": true, "total": true})).refused(
        422,
        "invalid_value",
        "`union`",
    );
}

#[test]
fn the_least_risky_model_is_the_narrowest_of_those_that_hold_and_are_in_scope() {
    let app = App::start();
    app.upload("bids", bids(120));
    for (name, method, params) in [
        ("vague", "log-linear", json!({"features": ["language"]})),
        ("overconfident", "log-linear", json!({"interval": "bootstrap"})),
        ("sound", "log-linear", json!({})),
        ("unbounded", "linear", json!({"interval": "bdf", "features": ["language"]})),
    ] {
        app.train(json!({"dataset": "bids", "name": name, "method": method, "params": params}));
    }
    let choose = |models: Value, size: Value| {
        app.post("/least-risky", json!({"models": models, "cl": 0.95, "projects": [{"size": 40, "language": "go"}, {"language": "go", "size": size}]}))
    };
    let choice = choose(json!(["vague", "overconfident", "sound"]), json!(60)).expect(200);
    assert_eq!(choice["best"], "sound");
    let [vague, overconfident, _] = &choice["models"].as_array().unwrap()[..] else { panic!("{choice}") };
    assert!(vague["set_aside"].is_null() && number(&vague["union"]["intervals"][0]["upper"]) > 600.0);
    assert!(overconfident["set_aside"].as_str().unwrap().contains("held only") && overconfident["union"].is_null());
    let surest = json!({"models": ["unbounded"], "cl": 0.9999, "projects": [{"language": "go"}]});
    assert!(
        app.post("/least-risky", surest).expect(200)["models"][0]["set_aside"]
            .as_str()
            .unwrap()
            .contains("no upper bound")
    );
    assert!(choose(json!(["overconfident"]), json!(60)).expect(200)["best"].is_null());
    choose(json!(["sound"]), json!("big")).refused(422, "invalid_value", "project 2");

    let served = app.get("/estimate?model=unbounded&language=go&cl=0.9999").expect(200);
    assert_eq!(
        (&served["intervals"][0]["upper"], pluck(&served["warnings"], "code")),
        (&Value::Null, json!(["scope_error"]))
    );
}
