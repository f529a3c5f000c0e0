use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{App, Reply, eventually, number};
use crate::histories::bids;

/// Starts the paper's whole tuning, which takes long enough to be interrupted, and returns once it shows progress.
fn start_slow_training(app: &App, rows: usize) -> String {
    app.upload("slow", bids(rows));
    let reply = app.post("/models", json!({"dataset": "slow", "method": "synb-rvm-paper"}));
    let path = reply.headers["location"].to_str().unwrap().to_owned();
    assert_eq!(reply.expect(202)["status"], "queued");
    let model = eventually(|| Some(app.get(&path).expect(200)).filter(|model| number(&model["progress"]) > 0.0));
    assert_eq!(model["status"], "training");
    path
}

fn ended(app: &App, path: &str) -> Value {
    Reply::to(app.request(Method::GET, path).header("Prefer", "respond-async, wait=300")).expect(200)
}

#[test]
fn estimates_and_short_jobs_flow_while_a_long_one_runs_until_it_is_cancelled() {
    let app = App::start();
    let path = start_slow_training(&app, 1_500);
    app.learn("bids", bids(20));
    app.get("/estimate?model=bids&size=50").expect(200);
    app.get("/estimate?model=slow&size=50").refused(409, "model_not_ready", "still being trained");

    assert_eq!(app.post(&format!("{path}/cancel"), "").expect(200)["status"], "cancelled");
    assert_eq!(ended(&app, &path)["status"], "cancelled");
    app.get("/estimate?model=slow&size=50").refused(409, "model_not_ready", "cancelled");
    app.post("/models/bids/cancel", "").refused(409, "job_ended", "ready");
}

#[test]
fn a_wait_that_runs_out_answers_202_and_the_old_version_serves_meanwhile() {
    let app = App::start();
    app.learn("bids", bids(1_500));
    let request = app.request(Method::POST, "/models").json(&json!({"dataset": "bids", "method": "synb-rvm-paper"}));
    assert_eq!(Reply::to(request.header("Prefer", "wait=1")).expect(202)["version"], 2);
    assert_eq!(app.get("/estimate?size=50").expect(200)["model"]["version"], 1);
    assert_eq!(app.post("/models/bids/cancel", "").expect(200)["version"], 2);
    assert_eq!(app.get("/estimate?size=50").expect(200)["model"]["version"], 1);
}

#[test]
fn a_training_survives_a_kill_and_learns_the_revision_that_it_was_given() {
    let app = App::start();
    let (path, home) = (start_slow_training(&app, 300), app.home.clone());
    app.post("/datasets/slow/projects", bids(310)).expect(200);
    assert_eq!(app.get(&path).expect(200)["status"], "training");
    drop(app);

    let model = ended(&App::start_in(&home), &path);
    assert_eq!((&model["status"], &model["report"]["rows"]), (&json!("ready"), &json!(300)));
}

#[cfg(unix)]
#[test]
fn orderly_stops_hand_a_training_back_however_often() {
    let mut app = App::start();
    let path = start_slow_training(&app, 1_500);
    for _ in 0..4 {
        app.terminate();
        app = App::start_in(&app.home);
        let model = eventually(|| Some(app.get(&path).expect(200)).filter(|model| model["status"] != "queued"));
        assert_eq!(model["status"], "training");
    }
}

#[test]
fn deleting_its_dataset_ends_a_training() {
    let app = App::start();
    let path = start_slow_training(&app, 1_500);
    app.delete("/datasets/slow?cascade=true").expect(204);
    app.get(&path).refused(404, "not_found", "model");
    app.learn("slow", bids(20));
}
