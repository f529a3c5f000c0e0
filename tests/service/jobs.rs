use std::io::{Write, read_to_string};

use reqwest::Method;
use serde_json::json;

use crate::harness::{ADMIN_KEY, App, Home, Reply, eventually};
use crate::histories::bids;

fn start_held_training(app: &App) -> String {
    app.upload("slow", bids(30));
    let path = app.train_and_hold("slow");
    app.under_way(&path);
    path
}

#[test]
fn estimates_and_short_jobs_flow_while_a_long_one_runs_until_it_is_cancelled() {
    let app = App::start();
    let path = start_held_training(&app);
    app.learn("bids", bids(20));
    app.get("/estimate?model=bids&size=50").expect(200);
    app.get("/estimate?model=slow&size=50").refused(409, "model_not_ready", "still being trained");

    assert_eq!(app.post(&format!("{path}/cancel"), "").expect(200)["status"], "cancelled");
    assert_eq!(app.ended(&path)["status"], "cancelled");
    app.get("/estimate?model=slow&size=50").refused(409, "model_not_ready", "cancelled");
    app.post("/models/bids/cancel", "").refused(409, "job_ended", "ready");
}

#[test]
fn a_wait_that_runs_out_answers_202_and_the_old_version_serves_meanwhile() {
    let app = App::start();
    app.learn("bids", bids(20));
    app.hold_jobs("bids");
    let request = app.request(Method::POST, "/models").json(&json!({"dataset": "bids"}));
    assert_eq!(Reply::to(request.header("Prefer", "wait=1")).expect(202)["version"], 2);
    assert_eq!(app.get("/estimate?size=50").expect(200)["model"]["version"], 1);
    assert_eq!(app.post("/models/bids/cancel", "").expect(200)["version"], 2);
    assert_eq!(app.get("/estimate?size=50").expect(200)["model"]["version"], 1);
}

#[test]
fn a_training_survives_a_kill_and_learns_the_revision_that_it_was_given() {
    let app = App::start();
    let (path, home) = (start_held_training(&app), app.home.clone());
    app.post("/datasets/slow/projects", bids(40)).expect(200);
    assert_eq!(app.get(&path).expect(200)["status"], "training");
    drop(app);

    let app = App::start_in(&home);
    app.release_jobs("slow");
    let model = app.ended(&path);
    assert_eq!((&model["status"], &model["report"]["rows"]), (&json!("ready"), &json!(30)));
}

#[cfg(unix)]
#[test]
fn orderly_stops_hand_a_training_back_however_often() {
    let mut app = App::start();
    let path = start_held_training(&app);
    for _ in 0..4 {
        app.terminate();
        app = App::start_in(&app.home);
        let model = eventually(|| Some(app.get(&path).expect(200)).filter(|model| model["status"] != "queued"));
        assert_eq!(model["status"], "training");
    }
}

#[cfg(unix)]
#[test]
fn an_orderly_stop_answers_the_requests_under_way() {
    let (mut app, file) = (App::with(&Home::new(), &[]), bids(50));
    let mut upload = app.begin_post("/datasets?name=bids&target=effort", file.len());
    let (path, idle) = (start_held_training(&app), app.connect());
    let mut waiting = app.connect();
    write!(
        waiting,
        "GET {path} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {ADMIN_KEY}\r\nPrefer: wait=600\r\n\r\n"
    )
    .unwrap();
    app.get("/readyz").expect(200);
    app.signal("TERM");
    eventually(|| app.home.logged("stopping").pop());
    upload.write_all(file.as_bytes()).unwrap();
    let [upload, waiting, idle] = [upload, waiting, idle].map(|socket| read_to_string(socket).unwrap());
    assert!(
        upload.starts_with("HTTP/1.1 201") && waiting.starts_with("HTTP/1.1 200") && idle.is_empty(),
        "{upload}{waiting}"
    );
    assert!(app.process.wait().unwrap().success());
    assert_eq!(app.home.query("SELECT status || attempts FROM models").concat(), "queued0");
}

#[test]
fn a_job_that_keeps_killing_its_worker_fails_and_one_beside_it_does_not() {
    let home = Home::new();
    let mut app = App::with(&home, &[]);
    app.upload("slow", bids(20));
    let paths = [(); 2].map(|()| app.train_and_hold("slow"));
    let started = |count: usize| eventually(|| home.logged("job started").get(count - 1).cloned());
    // Both die with the worker twice. The third time, only one is running.
    for count in [2, 4, 5] {
        started(count);
        drop(app);
        app = App::with(&home, &[]);
    }
    let [killer, other] = [5, 6].map(|count| format!("/models/{}", started(count)["span"]["job"].as_str().unwrap()));
    assert!(killer != other && paths.contains(&killer) && paths.contains(&other));
    let failed = app.ended(&killer);
    assert!(failed["status"] == "failed" && failed["error"].as_str().unwrap().contains("died 3 times"), "{failed}");
    app.under_way(&other);
}

#[test]
fn deleting_its_dataset_ends_a_training() {
    let app = App::start();
    let path = start_held_training(&app);
    app.delete("/datasets/slow?cascade=true").expect(204);
    app.get(&path).refused(404, "not_found", "model");
    app.learn("slow", bids(20));
}

#[cfg(unix)]
#[test]
fn ctrl_c_cancels_the_job_that_the_command_started() {
    let app = App::start();
    app.upload("slow", bids(20));
    app.hold_jobs("slow");
    for (line, collection) in [("train", "/models"), ("evaluate", "/evaluations")] {
        let mut command = app.home.command();
        command.env("EFFORTCAST_KEY", crate::harness::ADMIN_KEY).args([line, "slow"]);
        let command = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
        let id = eventually(|| app.get(collection).expect(200)["items"][0]["id"].as_str().map(String::from));
        app.under_way(&format!("{collection}/{id}"));
        crate::harness::signal(&command, "INT");
        let ended = command.wait_with_output().unwrap();
        assert_eq!(
            (ended.status.code(), &*ended.stderr),
            (Some(130), &b"error: interrupted; the job was cancelled\n"[..])
        );
        assert_eq!(app.get(&format!("{collection}/{id}")).expect(200)["status"], "cancelled");
    }
}
