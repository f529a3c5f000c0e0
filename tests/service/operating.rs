//! The log, the metrics, and the record of who changed what.

use reqwest::Method;
use serde_json::json;

use crate::harness::{ADMIN_KEY, App, Home, Reply, eventually, pluck};
use crate::histories::bids;
use crate::run::Run;

#[test]
fn each_request_is_logged_under_its_id_and_neither_log_nor_metrics_hold_secrets_or_data() {
    let app = App::with(&Home::new(), &[]);
    let key = app.key("read");
    app.learn("falcon", bids(30).replace("cobol", "falcon").replace("size", "falcons"));
    app.post("/datasets?name=x&target=effort", "falcon\n1\n").expect(422);
    app.get("/falcon").expect(404);
    Reply::to(app.bare("FALCON".parse().unwrap(), "/healthz")).expect(405);
    Reply::to(app.bare(Method::GET, "/models").bearer_auth("falcon")).expect(401);
    let link = app.post("/sign-in-links", "").expect(201)["path"].take();
    Reply::to(app.bare(Method::GET, link.as_str().unwrap())).expect(303);
    let ask = |id: &str| {
        let request = app.bare(Method::GET, "/estimate?model=falcon&falcons=40&language=falcon").bearer_auth(&key);
        Reply::to(request.header("X-Request-Id", id)).headers["x-request-id"].to_str().unwrap().to_owned()
    };
    let ids = [ask("from-the-proxy.1"), ask("a \"falcon\""), ask("")];
    assert!(ids[0] == "from-the-proxy.1" && ids[1] != ids[2]);
    for id in &ids {
        let line = eventually(|| app.home.log().into_iter().find(|line| line["request_id"] == **id));
        assert_eq!(
            json!([line["method"], line["route"], line["status"], line["key"]]),
            json!(["GET", "/estimate", 200, "read"])
        );
    }

    assert_eq!(app.metric(r#"effortcast_http_requests_total{method="GET",route="/estimate",status="200"}"#), 3.0);
    assert_eq!(app.metric(r#"effortcast_jobs_ended_total{queue="training",status="ready"}"#), 1.0);
    assert_eq!(app.metric(r#"effortcast_jobs{queue="training",state="waiting"}"#), 0.0);
    assert_eq!(app.metric("effortcast_database_up"), 1.0);
    let told = format!("{}{}", json!(app.home.log()), app.get("/metrics").expect(200)).to_lowercase();
    assert!(["falcon", "ec_", ADMIN_KEY].iter().all(|secret| !told.contains(secret)), "{told}");
}

#[test]
fn every_change_is_put_down_to_its_key_and_nothing_else_is() {
    let app = App::start();
    let key = app.key("write");
    let upload =
        |query: &str| app.bare(Method::POST, &format!("/datasets?name=bids{query}")).bearer_auth(&key).body(bids(60));
    Reply::to(upload("&dry_run=true")).expect(200);
    Reply::to(upload("").header("X-Request-Id", "the-upload")).expect(201);
    Reply::to(upload("")).expect(409);
    app.train(json!({"dataset": "bids", "retrain": true}));
    app.post("/datasets/bids/projects", bids(70)).expect(200);
    app.ended("/models/bids@2");
    app.post("/estimate", json!({"projects": [{}]})).expect(200);
    app.post("/forecasts", json!({"id": "N1", "project": {}})).expect(201);
    app.post("/models/bids/rollback", "").expect(200);
    for path in ["/models/bids/pin", "/models/bids/retraining", "/models/bids@1"] {
        assert!(app.delete(path).status < 300, "{path}");
    }
    let signed_in = Reply::to(app.bare(Method::POST, "/app/sign-in").body(format!("key={key}")));
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    Reply::to(app.bare(Method::POST, "/app/models/bids/backtest").header("cookie", cookie)).expect(303);
    app.delete("/datasets/bids?cascade=true").expect(204);
    app.delete("/keys/write").expect(204);

    let entries = app.get("/audit").expect(200)["items"].take();
    let told = entries
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|entry| ["key_name", "action", "subject"].map(|field| entry[field].as_str().unwrap()).join(" "));
    let expected = [
        "operator create_key write",
        "write upload bids",
        "operator train bids@1",
        "operator add_projects bids",
        "operator keep_forecast bids",
        "operator pin bids@1",
        "operator unpin bids@1",
        "operator stop_retraining bids",
        "operator delete_model bids@1",
        "write evaluate bids",
        "operator delete_dataset bids",
        "operator revoke_key write",
    ];
    assert_eq!(told.collect::<Vec<_>>(), expected);
    assert_eq!(pluck(&entries, "request_id")[10], "the-upload");
    Run::of(app.home.command().arg("audit").env("EFFORTCAST_ADMIN_KEY", ADMIN_KEY)).says("delete_dataset");
}
