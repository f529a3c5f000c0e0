//! A model that is lent answers, and shows nothing of its history.

use reqwest::Method;
use serde_json::json;

use super::{Team, scaled};
use crate::harness::{App, Home, Reply, number, session};
use crate::histories::tickets;
use crate::run::Run;

const OPTIONS: &str = "name=tickets&target=effort&unit=hours&estimate=estimate&text=title&labels=labels";

fn lending(app: &App) -> [Team<'_>; 2] {
    let [north, south] = ["north", "south"].map(|name| Team::new(app, name));
    north
        .post(&format!("/datasets?{OPTIONS}"), tickets(60).replace("export", "zeppelin").replace("T-", "ZED-"))
        .expect(201);
    north.train(json!({"dataset": "tickets"}));
    assert_eq!(
        north.post("/loans", json!({"model": "tickets", "workspace": "south"})).expect(201)["reference"],
        "tickets@north"
    );
    [north, south]
}

#[track_caller]
fn shows_nothing(text: impl ToString) {
    let text = text.to_string().to_lowercase();
    assert!(
        !["zeppelin", "zed-", "api"]
            .iter()
            .any(|secret| text.replace("api_keys", "").replace(">api<", "").contains(secret)),
        "{text}"
    );
}

#[test]
fn a_borrower_gets_the_same_answers_and_none_of_the_history() {
    let app = App::start();
    let [north, south] = lending(&app);
    let (own, lent) = (
        north.get("/estimate?estimate=4").expect(200),
        south.get("/estimate?model=tickets@north&estimate=4").expect(200),
    );
    assert_eq!([&lent["intervals"], &lent["model"]["name"]], [&own["intervals"], &json!("tickets@north")]);
    let id = own["model"]["id"].as_str().unwrap();
    let far = south.get(&format!("/estimate?model={id}&estimate=4000&no_history=true")).expect(200);
    assert!(
        far.to_string().contains("outside what the model has learned from") && !far.to_string().contains("2 to 8"),
        "{far}"
    );

    let choice = |team: &Team, model| {
        let request = json!({"models": [model], "cl": 0.8, "projects": [{"estimate": 4}]});
        team.post("/least-risky", request).expect(200)["best"].is_string()
    };
    assert!(choice(&north, "tickets") && choice(&south, "tickets@north"));

    for looking_back in [
        "/estimate?model=tickets@north&similar=3",
        "/estimate?model=tickets@north&why=true",
        "/backlog?model=tickets@north",
    ] {
        south.get(looking_back).refused(422, "unanswerable", "shows none of its history");
    }
    south.post("/forecasts", json!({"model": id, "id": "S1", "project": {}})).refused(
        422,
        "unanswerable",
        "shows none",
    );
    south.post("/schedule", json!({"model": id, "all_open": true})).refused(422, "unanswerable", "effort alone");
    south.post("/schedule", json!({"model": id, "plan": ["ZED-60"], "capacity": 10})).refused(
        422,
        "unanswerable",
        "shows none",
    );
    for path in [
        format!("/models/{id}"),
        "/models/tickets@north".into(),
        format!("/models/{id}/track-record"),
        "/datasets/tickets".into(),
    ] {
        south.get(&path).refused(404, "not_found", "there is no");
    }
    south.delete(&format!("/models/{id}")).refused(404, "not_found", "no model");
    south.post("/loans", json!({"model": "tickets@north", "workspace": "default"})).refused(
        404,
        "not_found",
        "no model",
    );
    app.get(&format!("/estimate?model={id}")).refused(404, "not_found", "no model");

    shows_nothing(south.get("/models/tickets@north/fields").expect(200));
    shows_nothing(south.mcp("tools/call", json!({"name": "list_models", "arguments": {}})));
    let page = Reply::to(
        app.bare(Method::GET, "/app/borrowed/tickets@north?x.estimate=4").header("cookie", session(&app, &south.key)),
    );
    assert!(page.body.as_str().unwrap().contains("This project should take about"));
    shows_nothing(page.expect(200));
    let command = ["estimate", "--model", "tickets@north", "estimate=4"];
    shows_nothing(
        Run::of(app.home.command().env("EFFORTCAST_KEY", &south.key).args(command)).says("should take about").out,
    );
}

#[test]
fn a_loan_follows_the_version_that_serves_until_either_side_ends_it() {
    let app = App::start();
    let [north, south] = ["north", "south"].map(|name| Team::new(&app, name));
    north.learn("bids", scaled(1));
    let lend = |to: &str| north.post("/loans", json!({"model": "bids", "workspace": to}));
    lend("nowhere").refused(404, "not_found", "no workspace");
    lend("north").refused(422, "invalid_value", "another");
    assert_eq!(lend("south").expect(201), lend("south").expect(201));
    north.upload("larger", scaled(100));
    north.train(json!({"dataset": "larger", "name": "bids"}));
    assert!(number(&south.get("/estimate?model=bids@north&size=10").expect(200)["estimate"]) > 500.0);
    for (team, line) in [(&north, "loans end bids --to south"), (&south, "loans end bids@north")] {
        lend("south").expect(201);
        Run::of(app.home.command().env("EFFORTCAST_KEY", &team.key).args(line.split(' '))).says("can no longer ask");
        south.get("/estimate?model=bids@north").refused(404, "not_found", "no model");
    }
}

#[test]
fn a_prior_from_another_workspace_stays_out_of_the_borrowers_export() {
    let app = App::start();
    let [north, south] = lending(&app);
    south.post(&format!("/datasets?{OPTIONS}"), tickets(9).replace("api;", "")).expect(201);
    let borrowing = json!({"dataset": "tickets", "params": {"prior": "tickets@north"}});
    let model = south.train(borrowing.clone());
    assert_eq!(model["report"]["prior"]["model"], "tickets@north");
    shows_nothing(model);
    let answer = south.get("/estimate?estimate=4&why=true").expect(200);

    let file = app.home.folder().join("south.jsonl");
    Run::of(app.home.command().arg("export").arg(&file).args(["--workspace", "south"])).says("models (1)");
    shows_nothing(std::fs::read_to_string(&file).unwrap());
    let elsewhere = Home::new();
    Run::of(elsewhere.command().arg("restore").arg(&file)).says("Restored");
    assert!(
        !south.at(&App::start_in(&elsewhere)).get("/estimate?estimate=4").expect(200).to_string().contains("north")
    );

    app.delete("/workspaces/south?cascade=true").expect(204);
    Run::of(app.home.command().arg("restore").arg(&file)).says("Restored");
    // What it says without the prior does not stick.
    assert_ne!(south.get("/estimate?estimate=4&why=true").expect(200), answer);
    let loan = north.post("/loans", json!({"model": "tickets", "workspace": "south"})).expect(201);
    assert_eq!(south.get("/estimate?estimate=4&why=true").expect(200), answer);

    north.delete(&format!("/loans/{}", loan["id"].as_str().unwrap())).expect(204);
    assert_eq!(south.get("/estimate?estimate=4&why=true").expect(200), answer);
    south.post("/models", borrowing).refused(404, "not_found", "no longer lent");
}
