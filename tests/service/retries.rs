//! `Idempotency-Key`

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use reqwest::blocking::multipart::Form;
use serde_json::json;

use crate::harness::{App, Reply, eventually, pluck};
use crate::histories::bids;

fn post(app: &App, key: &str, path: &str, body: impl ToString) -> RequestBuilder {
    app.request(Method::POST, path).header("Idempotency-Key", key).body(body.to_string())
}

#[test]
fn a_post_that_is_sent_again_gets_the_same_reply_from_any_instance_and_changes_nothing() {
    let app = App::start();
    let other = App::start_in(&app.home);
    let training = json!({"dataset": "bids"}).to_string();
    let posts = [
        ("/datasets?name=bids&target=effort", bids(40)),
        ("/datasets/bids/projects", bids(50)),
        ("/models", training.clone()),
        ("/models", training.clone()),
        ("/models", training.clone()),
        ("/models/bids/rollback", String::new()),
        ("/forecasts", json!({"id": "N1", "project": {"size": 40}}).to_string()),
        ("/evaluations", training),
    ];
    for (key, (path, body)) in posts.iter().enumerate() {
        let [first, again] =
            [&app, &other].map(|app| Reply::to(post(app, &key.to_string(), path, body).header("Prefer", "wait=300")));
        assert!(first.status < 300 && again.headers["idempotent-replayed"] == "true", "{first:?}");
        let parts = |reply: Reply| {
            (reply.status, reply.headers.get("location").cloned(), reply.headers["content-type"].clone(), reply.body)
        };
        assert_eq!(parts(first), parts(again));
    }
    assert_eq!(app.get("/models/bids").expect(200)["version"], 2);
    assert_eq!(app.get("/audit").expect(200)["items"].as_array().unwrap().len(), posts.len());
}

#[test]
fn twins_that_race_take_one_effect() {
    let app = App::start();
    for (path, body) in
        [("/datasets?name=bids&target=effort", bids(5_000)), ("/models", json!({"dataset": "bids"}).to_string())]
    {
        let replies = std::thread::scope(|scope| {
            [(); 6].map(|()| scope.spawn(|| Reply::to(post(&app, path, path, &body)))).map(|twin| twin.join().unwrap())
        });
        let is_alike =
            |reply: &Reply| reply.status < 400 && reply.headers["location"] == replies[0].headers["location"];
        assert!(replies.iter().all(is_alike), "{replies:?}");
    }
    assert_eq!(pluck(&app.get("/audit").expect(200)["items"], "action"), json!(["train", "upload"]));
}

#[test]
fn a_key_is_its_senders_own_and_for_one_request_that_succeeded() {
    let app = App::start();
    let training = json!({"dataset": "bids"});
    Reply::to(post(&app, "a", "/models", &training)).refused(404, "not_found", "dataset");
    for _ in 0..2 {
        let form = Form::new().text("name", "bids").text("file", bids(30));
        Reply::to(post(&app, "form", "/datasets", "").multipart(form)).expect(201);
    }
    assert_eq!(Reply::to(post(&app, "a", "/models", &training)).expect(202)["version"], 1);
    Reply::to(post(&app, "a", "/models", json!({"dataset": "bids", "seed": 2}))).refused(
        422,
        "idempotency_key_reused",
        "another request",
    );
    Reply::to(post(&app, "a", "/evaluations", &training)).refused(422, "idempotency_key_reused", "another request");
    let anothers = app.bare(Method::POST, "/models").bearer_auth(app.key("write")).header("Idempotency-Key", "a");
    assert_eq!(Reply::to(anothers.json(&training)).expect(202)["version"], 2);
    Reply::to(post(&app, &"k".repeat(256), "/models", &training)).refused(400, "malformed_request", "255");
    Reply::to(post(&app, "b", "/models", " ".repeat(2 << 20))).refused(413, "too_large", "1 MB");
}

#[test]
fn a_retry_after_a_crash_is_pointed_to_what_the_first_try_made() {
    let app = App::start();
    app.upload("slow", bids(20));
    app.hold_jobs("slow");
    let training = json!({"dataset": "slow"});
    let first = post(&app, "a", "/models", &training).header("Prefer", "wait=300");
    let (first, home) = (std::thread::spawn(|| first.send()), app.home.clone());
    let id = eventually(|| app.get("/models").expect(200)["items"][0]["id"].as_str().map(String::from));
    drop(app);
    assert!(first.join().unwrap().is_err());

    let app = App::start_in(&home);
    let again = Reply::to(post(&app, "a", "/models", &training));
    assert_eq!((again.status, again.headers["location"].to_str().unwrap()), (303, &*format!("/models/{id}")));
    assert_eq!(pluck(&app.get("/models").expect(200)["items"], "id"), json!([id]));
}
