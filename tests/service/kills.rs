//! SIGKILL at random moments. `KILLS` says how many; `scripts/test-long` makes it 500 on each database.

#![cfg(unix)]

use std::process::Stdio;
use std::sync::Mutex;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use effortcast::stats::random::stream;
use rand::RngExt;
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use crate::formats::{assert_whole, released};
use crate::harness::{App, Home, Reply, eventually};
use crate::histories::bids;
use crate::trackers::fake::{Dialect, Fake, Stage, Ticket};
use crate::trackers::{TOKEN, connected, sync};

/// Most of a round is spent waiting for a dead worker to be noticed, so several run side by side.
const LANES: usize = 6;

#[test]
fn a_kill_loses_nothing_and_leaves_nothing_half_done() {
    let rounds = Mutex::new(0..std::env::var("KILLS").map_or(8, |kills| kills.parse().unwrap()));
    let delays = Mutex::new(Vec::new());
    scope(|scope| {
        for _ in 0..LANES {
            scope.spawn(|| {
                while let Some(round) = { rounds.lock().unwrap().next() } {
                    let delay =
                        [uploading, training, syncing, migrating][round as usize % 4](stream(round, 0).random());
                    delays.lock().unwrap().push(delay);
                }
            });
        }
    });
    let delays = delays.into_inner().unwrap();
    let cut_off: Vec<_> = delays.iter().flatten().collect();
    let longest = cut_off.iter().max().map_or(0.0, |delay| delay.as_secs_f64());
    println!(
        "figure: {} kills; the {} that cut off a job saw it finished within {longest:.1} s",
        delays.len(),
        cut_off.len()
    );
}

/// Sends one request after another until the kill. Gives the replies to those that were acknowledged.
fn until_killed(app: &App, seconds: f64, request: impl Fn(&App, usize) -> RequestBuilder) -> Vec<Value> {
    scope(|scope| {
        scope.spawn(|| {
            sleep(Duration::from_secs_f64(seconds));
            app.signal("KILL");
        });
        let replies = (0..).map_while(|turn| {
            let reply = request(app, turn).header("Idempotency-Key", turn).send().ok()?;
            assert!(reply.status().is_success(), "{}", reply.text().unwrap());
            reply.json().ok()
        });
        replies.collect()
    })
}

/// Sends again the request that the kill cut off.
fn retry(request: RequestBuilder, turn: usize) {
    let reply = Reply::to(request.header("Idempotency-Key", turn));
    assert!(reply.status < 400, "{reply:?}");
}

/// Turns alternate: a new dataset, and more rows for it.
fn uploading(moment: f64) -> Option<Duration> {
    const ROWS: usize = 9_000;
    let files = [bids(ROWS), bids(ROWS).replace("\nP", "\nQ")];
    let request = |app: &App, turn: usize| {
        let paths =
            [format!("/datasets?name=d{}&target=effort", turn / 2), format!("/datasets/d{}/projects", turn / 2)];
        app.request(Method::POST, &paths[turn % 2]).body(files[turn % 2].clone())
    };
    let files_stored = |app: &App| {
        let datasets = app.get("/datasets?limit=200").expect(200);
        let listed: u64 =
            datasets["items"].as_array().unwrap().iter().map(|dataset| dataset["rows"].as_u64().unwrap()).sum();
        let sql =
            "SELECT CAST(count(*) AS TEXT) FROM projects JOIN uploads ON uploads.id = upload_id WHERE revision > 0";
        assert_eq!((app.home.query(sql).concat(), listed as usize % ROWS), (listed.to_string(), 0));
        listed as usize / ROWS
    };
    let home = Home::new();
    let acknowledged = until_killed(&App::start_in(&home), 2.0 * moment, request).len();
    let app = App::start_in(&home);
    assert!((acknowledged..=acknowledged + 1).contains(&files_stored(&app)));
    retry(request(&app, acknowledged), acknowledged);
    assert_eq!(files_stored(&app), acknowledged + 1);
    None
}

fn training(moment: f64) -> Option<Duration> {
    let request = |app: &App, _| {
        app.request(Method::POST, "/models").header("Prefer", "wait=60").json(&json!({"dataset": "bids"}))
    };
    let estimate = |app: &App, version| {
        app.get(&format!("/estimate?model=bids@{version}&size=40")).expect(200)["intervals"].take()
    };
    let app = App::start();
    app.learn("bids", bids(150));
    let (expected, acknowledged) = (estimate(&app, 1), until_killed(&app, 2.0 * moment, request).len());
    let app = App::start_in(&app.home);
    let delay = resumed(&app, "SELECT status FROM models WHERE finished_at IS NULL");
    retry(request(&app, 0), acknowledged);
    assert_eq!(app.get("/models?limit=1").expect(200)["items"][0]["version"], acknowledged + 2);
    assert!((2..=acknowledged + 2).all(|version| estimate(&app, version) == expected));
    delay
}

fn syncing(moment: f64) -> Option<Duration> {
    let (fake, home) = (Fake::start(Dialect::JiraDc), Home::new());
    fake.world().tickets =
        (1..=260).map(|id| (id, Ticket::new(id, if id > 200 { Stage::Open } else { Stage::Done }))).collect();
    let settings = fake.settings("write_back = 'comment'");
    let app = connected(&home, &settings, TOKEN);
    let path = app.post("/connections/platform/sync", "").job();
    // Its 33 pages and 60 comments take about so many requests.
    eventually(|| (fake.world().requests.len() as f64 >= 150.0 * moment).then_some(()));
    drop(app);

    let app = connected(&home, &settings, TOKEN);
    let delay = resumed(&app, "SELECT status FROM syncs WHERE finished_at IS NULL");
    let job = app.ended(&path);
    assert_eq!([&job["status"], &job["result"]["rows"]], [&json!("ready"), &json!(200)], "{job}");
    let again = sync(&app, "");
    assert_eq!([&again["added"], &again["kept"], &again["written"]], [0, 0, 0]);
    assert_eq!(app.get("/forecasts?limit=200").expect(200)["items"].as_array().unwrap().len(), 60);
    assert!(
        fake.world().tickets.values().all(|ticket| ticket.comments.len() == usize::from(ticket.stage == Stage::Open))
    );
    delay
}

/// The kill comes at some moment of the time that a first start on a released database takes.
fn migrating(moment: f64) -> Option<Duration> {
    let server = std::env::var("TEST_DATABASE_URL").ok();
    let load = || released(server.as_deref()).last().unwrap()();
    let ((trial, _), (home, folder), start) = (load(), load(), Instant::now());
    drop(App::start_in(&trial));
    let (time_to_start, mut command) = (start.elapsed(), home.command());
    let mut process =
        command.args(["serve", "--listen", "127.0.0.1:0"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    sleep(time_to_start.mul_f64(moment));
    process.kill().unwrap();
    process.wait().unwrap();
    assert_whole(&App::start_in(&home), &folder);
    None
}

/// How long the jobs that have not ended take to, if there are any.
fn resumed(app: &App, unended: &'static str) -> Option<Duration> {
    let start = Instant::now();
    app.home.query(unended).first()?;
    eventually(|| {
        sleep(Duration::from_millis(200));
        app.home.query(unended).is_empty().then(|| Some(start.elapsed()))
    })
}
