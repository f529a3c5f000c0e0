//! The link to Postgres: its TLS, its traffic, and its loss.

pub mod cluster;
mod requirements;

use std::time::{Duration, Instant};

use cluster::{Cluster, Link};
use reqwest::Method;
use serde_json::json;

use crate::harness::{App, Home, Reply, eventually};
use crate::histories::{bids, board};
use crate::run::Run;

#[test]
fn the_servers_certificate_is_checked() {
    let (cluster, home) = (Cluster::start(), Home::on(None));
    let good = cluster.url("localhost", cluster.port, "ours");
    App::with(&home, &["--database-url", &good]).learn("bids", bids(20));
    for (url, words) in [
        (cluster.url("localhost", cluster.port, "theirs"), "certificate"),
        (cluster.url("127.0.0.1", cluster.port, "ours"), "certificate"),
        (good.replace("verify-full", "disable"), "no encryption"),
    ] {
        Run::of(home.command().args(["serve", "--listen", "127.0.0.1:0"]).env("DATABASE_URL", url)).fails(1, words);
    }
}

/// Polling takes about a hundred messages a second, and workers that wake each other take thousands.
#[test]
fn an_idle_service_only_polls() {
    let cluster = Cluster::start();
    let link = Link::to(cluster.port);
    let app = App::with(&Home::on(None), &["--database-url", &cluster.url("localhost", link.port, "ours")]);
    app.learn("bids", bids(20));
    let (start, _) = (Instant::now(), link.messages());
    std::thread::sleep(Duration::from_secs(2));
    let rate = link.messages() as f64 / start.elapsed().as_secs_f64();
    assert!(rate < 400.0, "{rate}");
}

/// There are more outages than a job has attempts.
#[test]
fn an_outage_is_a_prompt_503_and_all_recovers_by_itself() {
    let cluster = Cluster::start();
    let link = Link::to(cluster.port);
    let [direct, linked] = [cluster.port, link.port].map(|port| cluster.url("localhost", port, "ours"));
    let mut app = App::with(&Home::on(None), &["--database-url", &direct]);
    app.learn("bids", bids(20));
    app.upload("slow", bids(20));
    let job = app.train_and_hold("slow");
    for mode in ["fast", "immediate"] {
        outlasts(&app, &job, mode, || cluster.stop(mode), || cluster.resume());
    }
    app.terminate();
    let app = App::with(&app.home, &["--database-url", &linked]);
    outlasts(&app, &job, "cut", || link.cut_or_mend(), || link.cut_or_mend());

    // A failover: the old connections go silent in the middle of their transactions, and new ones work at once.
    let train = || app.post("/models", json!({"dataset": "bids", "method": "knn", "params": {"k": 3}})).status;
    std::thread::scope(|scope| {
        let until_refused = || scope.spawn(|| std::iter::repeat_with(train).find(|status| *status != 202));
        let trainers = [until_refused(), until_refused()];
        eventually(|| (app.get("/models/bids@4").status == 200).then_some(()));
        link.cut_or_mend();
        link.cut_or_mend();
        assert_eq!(trainers.map(|trainer| trainer.join().unwrap()), [Some(503); 2]);
    });
    eventually(|| (train() == 202).then_some(()));
    app.under_way(&job);
    app.train(json!({"dataset": "bids"}));
    assert_eq!(app.home.log().into_iter().find(|line| line["level"] == "ERROR"), None);
}

#[test]
fn in_an_outage_a_model_in_memory_answers_keys_that_were_just_good() {
    let cluster = Cluster::start();
    let link = Link::to(cluster.port);
    let app = App::with(&Home::on(None), &["--database-url", &cluster.url("localhost", link.port, "ours")]);
    app.post("/workspaces", json!({"name": "north"})).expect(201);
    let key = |name: &str| {
        let request = app.request(Method::POST, "/keys").header("Effortcast-Workspace", "north");
        Reply::to(request.json(&json!({"name": name, "role": "admin"}))).expect(201)["key"].as_str().unwrap().to_owned()
    };
    let [good, unseen, revoked] = ["good", "unseen", "revoked"].map(key);
    let send = |key: &str, method, path: &str, body: String| {
        Reply::to(app.bare(method, path).bearer_auth(key).header("Prefer", "wait=300").body(body))
    };
    let learn = |name: &str, file: String| {
        send(&good, Method::POST, &format!("/datasets?name={name}"), file).expect(201);
        send(&good, Method::POST, "/models", json!({"dataset": name}).to_string()).expect(201);
    };
    learn("bids", bids(20));
    learn("board", board(0));
    let batch = json!({"model": "bids", "total": true, "projects": [{"size": 40}, {"size": 9}]});
    let questions = [
        (Method::GET, "/estimate?model=bids&size=40", String::new()),
        (Method::POST, "/estimate", batch.to_string()),
        (Method::POST, "/schedule", json!({"model": "board", "next": 20}).to_string()),
    ];
    let ask = |key: &str| questions.clone().map(|(method, path, body)| send(key, method, path, body));
    let answers = ask(&revoked).map(|reply| reply.expect(200));
    send(&good, Method::DELETE, "/keys/revoked", String::new()).expect(204);
    learn("cold", bids(20));

    link.cut_or_mend();
    app.get("/readyz").expect(503);
    assert_eq!(ask(&good).map(|reply| reply.expect(200)), answers);
    assert_eq!([ask(&unseen), ask(&revoked)].map(|replies| replies.map(|reply| reply.status)), [[503; 3]; 2]);
    for path in ["/estimate?model=cold&size=40", "/estimate?model=bids&size=40&why=true", "/backlog?model=bids"] {
        send(&good, Method::GET, path, String::new()).refused(503, "unavailable", "database");
    }
}

#[test]
fn a_worker_that_was_paused_leaves_its_job_to_the_one_that_took_over() {
    let cluster = Cluster::start();
    let (home, url) = (Home::on(None), cluster.url("localhost", cluster.port, "ours"));
    let paused = App::with(&home, &["--database-url", &url]);
    paused.upload("slow", bids(20));
    let job = paused.train_and_hold("slow");
    paused.under_way(&job);
    let other = App::with(&home, &["--database-url", &url]);
    paused.signal("STOP");
    eventually(|| (home.logged("job started").len() == 2).then_some(()));
    paused.signal("CONT");
    eventually(|| (paused.get("/readyz").status == 200).then_some(()));
    other.learn("bids", bids(20));
    other.under_way(&job);
    assert_eq!(
        home.logged("job started").iter().filter(|line| job.ends_with(line["span"]["job"].as_str().unwrap())).count(),
        2
    );
}

fn outlasts(app: &App, job: &str, kind: &str, take_away: impl Fn(), bring_back: impl Fn()) {
    app.under_way(job);
    let starts = app.home.logged("job started").len();
    // A request that waited for the pool to give up would take 15 seconds, and one on a cut connection for ever.
    let request = |method, path| app.request(method, path).timeout(std::time::Duration::from_secs(12));
    let waiting = request(Method::GET, job).header("Prefer", "wait=600");
    let waiting = std::thread::spawn(|| Reply::to(waiting));
    take_away();
    let start = Instant::now();
    let replies = std::thread::scope(|scope| {
        let upload =
            scope.spawn(|| Reply::to(request(Method::POST, "/datasets?name=late&target=effort").body(bids(20))));
        let [ready, models] = ["/readyz", "/models"].map(|path| Reply::to(request(Method::GET, path)));
        [ready, models, upload.join().unwrap(), waiting.join().unwrap()]
    });
    let refused = start.elapsed();
    for reply in replies {
        assert_eq!(reply.headers["retry-after"], "2");
        reply.refused(503, "unavailable", "database");
    }
    app.get("/healthz").expect(200);
    assert_eq!(app.metric("effortcast_database_up"), 0.0);
    let outages = |state: &str| app.home.logged(&format!("the database is {state}")).len();
    eventually(|| (outages("out of reach") > outages("back")).then_some(()));

    bring_back();
    let start = Instant::now();
    eventually(|| (app.get("/readyz").status == 200).then_some(()));
    let recovered = start.elapsed();
    for _ in 0..20 {
        app.get("/datasets/bids").expect(200);
    }
    app.get("/estimate?model=bids&size=40").expect(200);
    eventually(|| (app.home.logged("job started").len() > starts).then_some(()));
    println!(
        "figure: {kind}: 503 within {refused:.1?}, ready after {recovered:.1?}, the job resumed after {:.1?}",
        start.elapsed()
    );
}
