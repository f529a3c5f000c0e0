//! Several instances on one database.

use std::time::Instant;

use reqwest::Method;
use serde_json::json;

use crate::harness::{App, Home, Reply, eventually, pluck};
use crate::histories::bids;

#[test]
fn instances_start_at_once_and_each_job_runs_once_on_one_that_works() {
    let home = &Home::new();
    let apps = std::thread::scope(|scope| {
        ["serve", "serve", "work", "work", "work"]
            .map(|role| scope.spawn(move || App::with(home, &["--role", role])))
            .map(|start| start.join().unwrap())
    });
    apps.iter().for_each(|app| drop(app.get("/readyz").expect(200)));
    apps[2].get("/datasets").refused(404, "not_found", "only works");
    apps[0].upload("bids", bids(60));
    let paths: Vec<_> = (0..12).map(|turn| apps[turn % 2].post("/models", json!({"dataset": "bids"})).job()).collect();
    assert!(paths.iter().all(|path| apps[1].ended(path)["status"] == "ready"));

    assert_eq!(
        pluck(&apps[0].get("/models").expect(200)["items"], "version"),
        json!((1..=12).rev().collect::<Vec<_>>())
    );
    eventually(|| (home.logged("job ended").len() == 12).then_some(()));
    assert_eq!(home.logged("job started").len(), 12);
    assert!(!apps[0].get("/metrics").expect(200).to_string().contains("jobs_ended"));
    assert_eq!(home.log().into_iter().find(|line| line["level"] != "INFO"), None);
}

#[test]
fn a_promotion_a_deletion_and_a_revoked_key_reach_another_instance() {
    let app = App::start();
    let (other, key) = (App::start_in(&app.home), app.key("read"));
    let ask = || {
        let reply = Reply::to(other.bare(Method::GET, "/estimate?model=bids&size=40").bearer_auth(&key));
        reply.body["model"]["version"].as_u64().unwrap_or(reply.status.into())
    };
    let changes: [(&dyn Fn() -> _, _); 6] = [
        (&|| app.learn("bids", bids(30)), 1),
        (&|| app.train(json!({"dataset": "bids"})), 2),
        (&|| app.post("/models/bids@1/pin", "").expect(200), 1),
        (&|| app.delete("/models/bids@1").expect(204), 2),
        (&|| app.delete("/datasets/bids?cascade=true").expect(204), 404),
        (&|| app.delete("/keys/read").expect(204), 401),
    ];
    let delays = changes.map(|(change, answer)| {
        change();
        let start = Instant::now();
        eventually(|| {
            // The promise is 2 seconds. It is timed from before the question, so a slow machine cannot break it.
            let waited = start.elapsed();
            let is_seen = ask() == answer;
            assert!(
                is_seen || waited < std::time::Duration::from_secs(2),
                "the other instance does not answer {answer} yet"
            );
            is_seen.then(|| start.elapsed())
        })
    });
    println!("figure: a change reached another instance within {:.2?}", delays.iter().max().unwrap());
}

#[test]
fn long_evaluations_do_not_starve_training() {
    let app = App::start();
    app.upload("slow", bids(20));
    app.hold_jobs("slow");
    let plan = json!({"dataset": "slow", "methods": [{"method": "atlm"}]});
    let paths = [(); 3].map(|()| app.post("/evaluations", &plan).job());
    let statuses = || json!(paths.each_ref().map(|path| app.get(path).expect(200)["status"].take()));
    eventually(|| (statuses() == json!(["training", "training", "queued"])).then_some(()));
    app.learn("bids", bids(100));
    assert_eq!(statuses(), json!(["training", "training", "queued"]));
}

#[test]
fn a_training_that_races_the_deletion_of_its_names_last_version_is_kept() {
    let app = App::with(&Home::new(), &["--role", "serve"]);
    app.upload("bids", bids(20));
    let train = || app.post("/models", json!({"dataset": "bids"})).job();
    let mut last = train();
    for _ in 0..40 {
        last = std::thread::scope(|scope| {
            scope.spawn(|| app.delete(&last).expect(204));
            train()
        });
        app.get(&last).expect(200);
    }
}

#[test]
fn an_upload_that_races_its_datasets_deletion_stages_no_row_after_it() {
    let app = App::start();
    app.upload("bids", bids(20));
    let rows = || app.home.query("SELECT CAST(count(*) AS TEXT) FROM projects").concat();
    let upload = app.request(Method::POST, "/datasets/bids/projects").body(bids(300_000));
    std::thread::spawn(|| upload.send());
    eventually(|| (rows() != "20").then_some(()));
    app.delete("/datasets/bids").expect(204);
    assert!((0..20).all(|_| rows() == "0"));
}
