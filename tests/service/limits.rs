//! The limits on jobs, clients and rates. Those on sizes are in `bad_input.rs`.

use std::io::{Write, read_to_string};
use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use crate::harness::{ADMIN_KEY, App, Home, Reply, eventually, number};
use crate::histories::bids;

const UPLOAD: &str = "/datasets?name=bids&target=effort";

#[test]
fn a_full_queue_refuses_more_until_one_leaves() {
    let app = App::with(&Home::new(), &["--role", "serve", "--queue-depth", "2"]);
    app.upload("bids", bids(60));
    for route in ["/models", "/evaluations"] {
        let ask = || app.post(route, json!({"dataset": "bids"}));
        let paths = [ask().job(), ask().job()];
        assert_eq!(ask().headers["retry-after"], "10");
        ask().refused(429, "busy", "queue is full");
        app.post(&format!("{}/cancel", paths[0]), "").expect(200);
        ask().job();
    }
}

#[test]
fn a_job_that_passes_its_time_fails_and_says_so() {
    let app = App::with(&Home::new(), &["--job-seconds", "1"]);
    app.upload("slow", bids(20));
    let model = app.ended(&app.train_and_hold("slow"));
    assert!(model["status"] == "failed" && model["error"].as_str().unwrap().contains("JOB_SECONDS"), "{model}");
}

#[test]
fn a_slow_client_is_sent_away() {
    let app = App::with(&Home::new(), &["--client-seconds", "1"]);
    let (silent, mut headless, stalled) = (app.connect(), app.connect(), app.begin_post(UPLOAD, 1_000));
    headless.write_all(b"GET /healthz HTTP/1.1\r\nHo").unwrap();
    let mut dripping = app.begin_post(UPLOAD, 1_000_000);
    eventually(|| dripping.write_all(b"x").is_err().then_some(()));
    assert_eq!([silent, headless].map(|socket| read_to_string(socket).unwrap()), ["", ""]);
    let reply = read_to_string(stalled).unwrap();
    assert!(reply.starts_with("HTTP/1.1 408") && reply.contains("too_slow"), "{reply}");

    // This one asks and never reads.
    let mut deaf = app.connect();
    eventually(|| {
        deaf.write_all(&b"GET /openapi.json HTTP/1.1\r\nHost: test\r\n\r\n".repeat(20)).is_err().then_some(())
    });
}

#[test]
fn files_take_turns_and_one_that_waits_too_long_is_refused() {
    let app = App::with(&Home::new(), &["--uploads", "1", "--client-seconds", "3"]);
    std::thread::scope(|scope| {
        for name in ["a", "b", "c"] {
            scope.spawn(|| app.upload(name, bids(20)));
        }
    });
    app.train(json!({"dataset": "a"}));
    let (_has_sent_nothing, mut large) = (app.begin_post(UPLOAD, 90_000_000), app.begin_post(UPLOAD, 90_000_000));
    app.upload("d", bids(20));
    // More than the socket's buffers hold, so that the service has begun on it.
    large.write_all(&vec![b'x'; 30_000_000]).unwrap();
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| app.post(UPLOAD, bids(20)));
        let batch = json!({"projects": [{"size": 40}]}).to_string() + &" ".repeat(2 << 20);
        let answered = scope.spawn(|| app.post("/estimate", batch).expect(200));
        while !(waiting.is_finished() && answered.is_finished()) {
            large.write_all(&[b'x'; 10_000]).unwrap();
            std::thread::sleep(Duration::from_millis(50));
        }
        waiting.join().unwrap().refused(429, "busy", "at once (1)");
    });
    drop(large);
    app.post(UPLOAD, bids(20)).expect(201);
}

#[test]
fn failed_keys_and_sign_ins_are_limited_and_a_good_key_never_is() {
    let app = App::start();
    let key = app.key("read");
    let ask = |key: &str| Reply::to(app.bare(Method::GET, "/models").bearer_auth(key));
    let sign_in = |key: &str| Reply::to(app.bare(Method::POST, "/app/sign-in").body(format!("key={key}")));
    let failures: [&dyn Fn() -> Reply; 3] =
        [&|| ask("ec_wrong"), &|| sign_in("wrong"), &|| Reply::to(app.bare(Method::GET, "/app/sign-in?link=wrong"))];
    assert!((0..100).all(|_| ask("wrong").status == 401));
    for fail in failures {
        let refusal = (0..5_000).map(|_| fail()).find(|reply| reply.status != 401).unwrap();
        assert_eq!((refusal.status, refusal.headers["retry-after"].to_str().unwrap()), (429, "1"));
        assert_eq!([ask(&key).status, ask(ADMIN_KEY).status, sign_in(&key).status], [200, 200, 303]);
    }
    assert!((0..1_000).all(|_| ask(&key).status == 200));
}

#[test]
fn each_key_may_be_given_a_rate_of_its_own() {
    let app = App::with(&Home::new(), &["--key-rate", "5"]);
    let keys = ["read", "write"].map(|role| app.key(role));
    let ask = |key: &str| Reply::to(app.bare(Method::GET, "/models").bearer_auth(key));
    (0..5_000).map(|_| ask(&keys[0])).find(|reply| reply.status != 200).unwrap().refused(
        429,
        "rate_limited",
        "5 requests",
    );
    ask(&keys[1]).expect(200);
    eventually(|| (ask(&keys[0]).status == 200).then_some(()));
    let signed_in = Reply::to(app.bare(Method::POST, "/app/sign-in").body(format!("key={}", keys[1])));
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    assert!((0..5_000).any(|_| Reply::to(app.bare(Method::GET, "/app").header("cookie", cookie)).status == 429));
}

#[test]
fn models_that_the_cache_cannot_hold_still_answer() {
    let app = App::with(&Home::new(), &["--model-cache-mb", "1"]);
    app.upload("bids", bids(300));
    let ask = |version| number(&app.get(&format!("/estimate?model=bids@{version}&size=40")).expect(200)["estimate"]);
    let stored = || app.home.query("SELECT fitted FROM fitted_models").concat().len();
    let mut versions = 0;
    while stored() < 1_500_000 {
        versions = app.train(json!({"dataset": "bids"}))["version"].as_u64().unwrap();
    }
    assert!((1..=versions).all(|version| ask(version) == ask(1)));
    assert!((1.0..=f64::from(1 << 20)).contains(&app.metric("effortcast_model_cache_bytes")));
}

#[test]
fn nesting_without_end_is_refused() {
    let app = App::start();
    app.learn("a", bids(20));
    let nested = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    for (path, body) in [
        (UPLOAD, format!(r#"[{{"effort": 1, "size": {nested}}}"#)),
        ("/models", format!(r#"{{"dataset": "a", "params": {{"k": {nested}}}}}"#)),
        ("/estimate", format!(r#"{{"projects": [{{"size": {nested}}}]}}"#)),
        ("/forecasts", format!(r#"{{"id": "N", "project": {{"size": {nested}}}}}"#)),
    ] {
        let reply = app.post(path, body);
        assert!([400, 422].contains(&reply.status), "{path}: {reply:?}");
    }
}

#[cfg(unix)]
#[test]
fn idle_connections_make_room_for_new_ones_and_a_busy_one_is_answered() {
    let home = Home::new();
    let mut command = home.command_under("ulimit -n 256");
    command.env("EFFORTCAST_ADMIN_KEY", ADMIN_KEY).env("RUST_LOG", "error").env("EFFORTCAST_CLIENT_SECONDS", "3600");
    let (app, file) = (App::spawn(&home, command.args(["serve", "--listen", "127.0.0.1:0"])), bids(20));
    let mut busy = app.begin_post(UPLOAD, file.len());
    app.get("/datasets").expect(200);
    let mut idle: Vec<_> = (0..300).map(|_| app.connect()).collect();
    assert_eq!(read_to_string(idle.swap_remove(0)).unwrap(), "");

    busy.write_all(file.as_bytes()).unwrap();
    assert!(read_to_string(busy).unwrap().starts_with("HTTP/1.1 201"));
    app.train(json!({"dataset": "bids"}));
}
