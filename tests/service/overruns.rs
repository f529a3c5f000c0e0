//! Where estimates go wrong, through the API, the command and the page.

use effortcast::history::calendar_day;
use effortcast::stats::random::stream;
use rand::RngExt;
use rand_distr::StandardNormal;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{App, Home, Reply, number, page, pluck};
use crate::histories::bids;
use crate::run::run;

/// Work of the type `<i>bug` takes half as much again as its estimate. Nothing else differs.
fn tickets() -> String {
    let mut random = stream(3, 0);
    let rows = (0..300).map(|id| {
        let (kind, factor) = [("<i>bug", 1.5), ("feature", 1.0), ("chore", 1.0)][random.random_range(0..3)];
        let team = ["red", "blue"][random.random_range(0..2)];
        let (estimate, files) = ([2.0, 4.0, 8.0, 16.0][random.random_range(0..4)], random.random_range(1..40));
        let effort = estimate * factor * (0.3 * random.sample::<f64, _>(StandardNormal)).exp();
        format!("T{id},{},{kind},{team},{files},{estimate},{effort:.2}\n", calendar_day(f64::from(19_723 + 2 * id)))
    });
    format!("id,finished,type,team,files,estimate,effort\n{}", rows.collect::<String>())
}

fn evaluate(app: &App, dataset: &str, group_by: Value) -> Reply {
    let request = json!({"dataset": dataset, "methods": [{"method": "atlm"}], "group_by": group_by});
    Reply::to(app.request(Method::POST, "/evaluations").header("Prefer", "wait=300").json(&request))
}

/// The groups that have a difference.
fn findings(overruns: &Value) -> Vec<&Value> {
    let groups = overruns["breakdowns"].as_array().unwrap().iter().flat_map(|by| by["groups"].as_array().unwrap());
    groups.filter(|group| !group["difference"].is_null()).collect()
}

#[test]
fn the_route_and_an_evaluation_find_the_one_real_difference() {
    let app = App::start();
    app.upload("tickets", tickets());
    let all = app.get("/datasets/tickets/overruns").expect(200);
    assert_eq!(pluck(&all["breakdowns"], "by"), json!(["type", "team", "size", "period"]));
    assert_eq!(pluck(&all["breakdowns"][2]["groups"], "name"), json!(["2", "4", "8", "16"]));
    assert_eq!((&all["basis"], &all["breakdowns"][3]["groups"][0]["name"]), (&json!("team"), &json!("2024-Q1")));
    let [bugs] = findings(&all)[..] else { panic!("{all}") };
    assert!(bugs["name"] == "<i>bug" && (number(&bugs["typical"]["ratio"]) - 1.5).abs() < 0.1);
    assert!(all["summary"][0].as_str().unwrap().starts_with("When you budget, add"));

    let named = app.get("/datasets/tickets/overruns?group_by=Files&group_by=type").expect(200);
    assert_eq!(pluck(&named["breakdowns"], "kind"), json!(["number", "category"]));
    let evaluation = evaluate(&app, "tickets", json!(["Files", "type"])).expect(201);
    assert_eq!(evaluation["overruns"]["breakdowns"], named["breakdowns"]);
    assert_eq!(evaluation["overruns_summary"], named["summary"]);

    app.get("/datasets/tickets/overruns?group_by=tema").refused(422, "unknown_name", "did you mean `team`");
    evaluate(&app, "tickets", json!(["peroid"])).refused(422, "unknown_name", "did you mean `period`");
    app.get("/datasets/tickets/overruns?group_by=effort").refused(422, "invalid_value", "Use `size`");
}

#[test]
fn estimates_are_compared_in_the_unit_of_the_actuals_and_money_is_spent() {
    let app = App::start();
    let file = |headings: &str, scale: usize| {
        let rows = (1..=20).map(|id| format!("P{id},{id},{}\n", id * scale));
        format!("id,{headings}\n{}", rows.collect::<String>())
    };
    app.post("/datasets?name=time", file("Estimate (hours),Actual effort (minutes)", 90)).expect(201);
    assert!((number(&app.get("/datasets/time/overruns").expect(200)["summed"]["ratio"]) - 1.5).abs() < 1e-9);
    app.post("/datasets?name=money", file("Estimated cost (EUR),Actual cost (EUR)", 2)).expect(201);
    let words = app.get("/datasets/money/overruns").expect(200)["summary"].to_string();
    assert!(words.contains("cost 100% more") && !words.contains("took") && !words.contains("effort"), "{words}");
}

#[test]
fn with_no_team_estimates_an_evaluation_breaks_down_the_forecasts() {
    let app = App::start();
    app.upload("bids", bids(90));
    app.get("/datasets/bids/overruns").refused(422, "unanswerable", "a backtest");
    evaluate(&app, "bids", json!(["period"])).refused(422, "invalid_value", "no finish dates");
    let blind = json!([{"method": "log-linear", "params": {"features": ["size"]}}]);
    let request = json!({"dataset": "bids", "methods": blind, "group_by": ["language", "size"]});
    let evaluation =
        Reply::to(app.request(Method::POST, "/evaluations").header("Prefer", "wait=300").json(&request)).expect(201);
    let overruns = &evaluation["overruns"];
    // The history has a column named `size`, which wins.
    assert_eq!(pluck(&overruns["breakdowns"], "kind"), json!(["category", "number"]));
    assert_eq!((&overruns["basis"], pluck(&json!(findings(overruns)), "name")), (&json!("model"), json!(["cobol"])));
    assert!(evaluation["overruns_summary"][1].as_str().unwrap().contains("the model's forecasts"));
}

#[test]
fn the_command_and_its_report_show_the_groups_with_no_server() {
    let home = Home::new();
    std::fs::write(home.folder().join("tickets.csv"), tickets()).unwrap();
    let evaluate = |flags: &str| run(&home, &format!("evaluate tickets.csv --method atlm {flags}"));
    evaluate("").says("more for a typical item whose `type` is `<i>bug`");
    evaluate("--group-by type --report page.html").says("LIKELY RANGE").says("above the rest");
    let report = std::fs::read_to_string(home.folder().join("page.html")).unwrap();
    assert!(report.contains("By type") && !report.contains("<i>"));
    assert_eq!(evaluate("--group-by team --json").json()["overruns"]["breakdowns"][0]["by"], "team");
    evaluate("--group-by tema").fails(3, "did you mean `team`");
    evaluate("--group-entries-by tema").fails(3, "--group-entries-by");
}

#[test]
fn the_page_marks_the_difference_and_keeps_names_as_text() {
    let app = App::start();
    app.upload("tickets", tickets());
    app.train(json!({"dataset": "tickets", "method": "atlm"}));
    let all = page(&app, "/app/models/tickets/overruns");
    assert!(all.matches(r#"<tr class="higher">"#).count() == 1 && all.contains("By period") && !all.contains("<i>"));
    let by_team = page(&app, "/app/models/tickets/overruns?group_by=team");
    assert!(by_team.contains("no group differs") && !by_team.contains("By period"));
}
