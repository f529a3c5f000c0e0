//! Pinning, rolling back, and training again.

use serde_json::{Value, json};

use crate::harness::{App, eventually, pluck};
use crate::histories::bids;

fn serving(app: &App) -> Value {
    app.get("/estimate?size=40").expect(200)["model"]["version"].clone()
}

fn add(app: &App, id: usize) -> Value {
    app.post("/datasets/bids/projects", format!("id,size,language,effort\nN{id},40,go,200\n")).expect(200)["revision"]
        .clone()
}

/// All versions, newest first, once the newest has seen that revision and ended.
fn settled(app: &App, revision: &Value) -> Value {
    let is_settled = |newest: &Value| newest["dataset_revision"] == *revision && !newest["finished_at"].is_null();
    eventually(|| Some(app.get("/models").expect(200)["items"].clone()).filter(|versions| is_settled(&versions[0])))
}

#[test]
fn a_pinned_version_serves_whatever_is_trained_later() {
    let app = App::start();
    app.learn("bids", bids(30));
    app.post("/models/bids/rollback", "").refused(404, "not_found", "no earlier version");
    app.train(json!({"dataset": "bids"}));
    assert_eq!(app.post("/models/bids/rollback", "").expect(200)["pinned"], true);
    app.train(json!({"dataset": "bids"}));
    assert_eq!(serving(&app), 1);
    app.post("/models/bids@2/pin", "").expect(200);
    assert_eq!(pluck(&app.get("/models").expect(200)["items"], "serving"), json!([false, true, false]));
    assert_eq!((app.delete("/models/bids/pin").expect(200)["version"].clone(), serving(&app)), (json!(3), json!(3)));
    app.post("/models/bids@1/pin", "").expect(200);
    app.delete("/models/bids@1").expect(204);
    assert_eq!(serving(&app), 3);
}

#[test]
fn a_model_keeps_up_with_its_dataset_and_prunes_only_its_own_old_versions() {
    let app = App::start();
    app.learn("bids", bids(30));
    let revision = add(&app, 0);
    assert_eq!(app.get("/models").expect(200)["items"].as_array().unwrap().len(), 1);
    app.post("/models/bids/retraining", "").expect(200);
    settled(&app, &revision);
    app.post("/models/bids@2/pin", "").expect(200);
    (1..=6).for_each(|id| drop(settled(&app, &add(&app, id))));
    let versions = || pluck(&app.get("/models").expect(200)["items"], "version");
    eventually(|| (versions() == json!([8, 7, 6, 5, 4, 2, 1])).then_some(()));
    assert_eq!(serving(&app), 2);

    let burst: Vec<_> = (7..20).map(|id| add(&app, id)).collect();
    assert_eq!(settled(&app, &burst[12])[0]["report"]["rows"], 50);
    app.delete("/models/bids/retraining").expect(200);
    let newest = versions()[0].clone();
    add(&app, 20);
    assert_eq!(versions()[0], newest);
}

#[test]
fn a_failed_training_never_replaces_the_version_that_serves() {
    let app = App::start();
    app.upload("bids", bids(10));
    app.train(json!({"dataset": "bids", "retrain": true}));
    let same: String = (1..=10).map(|id| format!("P{id},8\n")).collect();
    let revised = app.post("/datasets/bids/projects", format!("id,effort\n{same}")).expect(200);
    let versions = settled(&app, &revised["revision"]);
    assert_eq!((pluck(&versions, "status"), serving(&app)), (json!(["failed", "ready"]), json!(1)));
    app.post("/models/bids@2/pin", "").refused(409, "model_not_ready", "failed");
    assert_eq!(pluck(&settled(&app, &add(&app, 0)), "serving"), json!([true, false, false]));
}
