//! A team with little or no finished work.

use serde_json::{Value, json};

use crate::harness::{App, Home, number, page, pluck};
use crate::histories::bids;
use crate::run::{run, run_against};

const FIRST_WEEK: &str = "id,estimate,effort\nA,10,21\nB,20,37.3\nC,6,13.1\n";

fn width(answer: &Value) -> f64 {
    number(&answer["intervals"][0]["upper"]) / number(&answer["intervals"][0]["lower"])
}

#[test]
fn an_estimate_needs_no_history_and_says_what_it_rests_on() {
    let app = App::start();
    let answer = app.get("/estimate?no_history=true&estimate=40&unit=days&budgets=40&budgets=80").expect(200);
    assert_eq!((&answer["estimate"], &answer["unit"]), (&json!(40.0), &json!("days")));
    assert_eq!(pluck(&answer["warnings"], "code"), json!(["short_history"]));
    assert!(answer["warnings"][0]["message"].as_str().unwrap().contains("public histories"));
    assert!(number(&answer["budgets"][0]["probability"]) < number(&answer["budgets"][1]["probability"]));

    let mut offline =
        run(&Home::new(), "estimate --no-history estimate=40 --unit days --budgets 40 --budgets 80 --json");
    assert_eq!(offline.json(), answer);
    offline = run(&Home::new(), "estimate --no-history optimistic=25 likely=40 pessimistic=115");
    offline.says("about 50.").says("public histories");
    assert!(page(&app, "/app/first-estimate?x.estimate=40&unit=%3Ci%3Edays").contains("about 40 &#60;i&#62;days"));

    let many = json!({"no_history": true, "total": true, "projects": vec![json!({"estimate": 40}); 30]});
    let total = app.post("/estimate", many).expect(200)["total"].take();
    assert!((1.6..width(&answer) / 1.5).contains(&width(&total)), "{total}");
    assert_eq!(pluck(&total["warnings"], "code"), json!(["short_history"]));
    let file = format!("Task,Estimated days\n{}", "Build,40\n".repeat(30));
    assert_eq!(app.post("/backlog?no_history=true", file).expect(200)["total"]["intervals"], total["intervals"]);

    let refused = |query: &str, status, code, words| {
        app.get(&format!("/estimate?no_history=true&{query}")).refused(status, code, words)
    };
    refused("", 422, "invalid_value", "your own estimate is needed");
    refused("estimate=0", 422, "invalid_value", "your own estimate is needed");
    refused("optimistic=50&likely=40&pessimistic=90", 422, "invalid_value", "rise in that order");
    refused("estimate=100&optimistic=2&pessimistic=9", 422, "invalid_value", "must lie between");
    refused("estimate=20%25&unit=days", 422, "invalid_value", "a length of time");
    refused("kloc=40", 422, "unknown_name", "`kloc`");
    refused("estimate=40&why=true", 422, "unanswerable", "need a history");
}

#[test]
fn a_backlog_needs_no_history_whatever_it_calls_its_estimates() {
    let app = App::start();
    let ask = |unit: &str, file: &str| app.post(&format!("/backlog?no_history=true{unit}"), file);
    let read = |unit: &str, file: &str| {
        let plan = ask(unit, file).expect(200);
        (pluck(&plan["estimates"], "estimate"), plan["unit"].clone())
    };
    assert_eq!(read("", "Task,Estimate (days)\nLogin,2\nSearch,5\n"), (json!([2.0, 5.0]), json!("days")));
    assert_eq!(read("&unit=hours", "Task,Effort (days)\nLogin,2\nSearch,5\n"), (json!([16.0, 40.0]), json!("hours")));
    assert_eq!(read("", "Task,Estimated cost\nLogin,€900\nSearch,€4k\n"), (json!([900.0, 4000.0]), json!("EUR")));
    assert_eq!(read("", "Task,Low,Mid,High\nLogin,8,16,72\nSearch,1,2,3\n").0, json!([24.0, 2.0]));
    assert_eq!(read("", "Task,Estimate,% Complete\nA,1,100\nB,2,50\nC,3,\n").0, json!([2.0, 3.0]));
    for spent in ["Spent (days)", "Actual effort"] {
        let (estimates, _) = read("", &format!("Task,Estimate (days),{spent},% Complete\nA,2,6,40\nB,5,,\n"));
        assert!(number(&estimates[0]) > 8.0 && estimates[1] == 5.0, "{estimates}");
    }
    assert_eq!(read("", "Task,Low,Mid,High\nA,8,16,72\nB,1,2,3\nC,ca. 1,2,9\n").0[0], 24.0);
    let export = "Issue key,Issue Type,Summary,Status,Original Estimate,Time Spent\nA-1,Task,Login,To Do,28800,\nA-2,Task,Search,In Progress,14400,72000\n";
    let (estimates, unit) = read("", export);
    assert!(estimates[0] == 8.0 && number(&estimates[1]) > 20.0 && unit == "hours", "{estimates}");
    ask("", "Task,Owner,Estimate\nLogin,a,2\nReports,b,\n").refused(422, "invalid_value", "`Reports`");
    ask("", "Task,Owner\nLogin,a\n").refused(422, "unknown_name", "a column of your estimates");
}

#[test]
fn a_few_items_with_estimates_train_and_lean_toward_their_record() {
    let app = App::start();
    let model = app.learn("new", FIRST_WEEK);
    assert_eq!(model["report"]["prior"], json!({"model": null, "shared": []}));
    let answer = app.get("/estimate?estimate=12").expect(200);
    assert!((12.0..24.0).contains(&number(&answer["estimate"])) && number(&answer["expected"]) > 16.0, "{answer}");
    assert!(answer["warnings"][0]["message"].as_str().unwrap().contains("your 3 finished projects"));
    assert!(width(&app.get("/estimate").expect(200)) > width(&answer));

    for (name, rows) in [("one", 1), ("steady", 12)] {
        let file: String = (0..rows).map(|row| format!("P{row},{},8\n", 6 + row % 4)).collect();
        app.learn(name, format!("id,estimate,effort\n{file}"));
        let answer = app.get(&format!("/estimate?model={name}&estimate=8&why=true")).expect(200);
        assert!((number(&answer["estimate"]) - 8.0).abs() < 0.5, "{answer}");
    }
}

#[test]
fn a_new_team_borrows_a_model_and_keeps_it_when_the_lender_is_gone() {
    let app = App::start();
    app.post("/datasets?name=old&unit=hours", bids(120)).expect(201);
    app.train(json!({"dataset": "old"}));
    let ask = |model: &str| app.get(&format!("/estimate?model={model}&size=40&language=go")).expect(200);
    assert!(width(&ask("old&no_history=true")) > 1.5 * width(&ask("old")));
    let borrowed = run_against(&app, "estimate --model old --no-history size=40 language=go --json").json();
    assert_eq!(borrowed, ask("old&no_history=true"));

    app.post("/datasets?name=new&unit=hours", bids(4)).expect(201);
    app.post("/models", json!({"dataset": "new"})).refused(422, "unlearnable", "`prior`");
    let train = |request: Value| app.post("/models", request);
    train(json!({"dataset": "new", "prior": "none"})).refused(404, "not_found", "`prior`");
    train(json!({"dataset": "new", "prior": "old", "method": "knn"})).refused(422, "invalid_value", "only `synb-rvm`");
    train(json!({"dataset": "old", "prior": "old"})).refused(422, "invalid_value", "same history");
    train(json!({"dataset": "new", "name": "old", "prior": "old"})).refused(422, "invalid_value", "from itself");
    app.post("/datasets?name=costs&unit=EUR", bids(4)).expect(201);
    train(json!({"dataset": "costs", "prior": "old"})).refused(422, "invalid_value", "counts in `hours`");

    run_against(&app, "train new --prior old").says("It borrows `old`").says("`size`");
    let answer = ask("new");
    assert!((number(&answer["estimate"]) / number(&ask("old")["estimate"])).ln().abs() < 0.4, "{answer}");
    assert!(width(&answer) < width(&borrowed));
    app.get("/estimate?model=new&no_history=true").refused(422, "unanswerable", "cannot be borrowed");

    app.delete("/datasets/old?cascade=true").expect(204);
    let restarted = App::start_in(&app.home);
    assert_eq!(restarted.get("/estimate?model=new&size=40&language=go").expect(200), answer);
    app.post("/datasets/new/projects", bids(6)).expect(200);
    let again = app.train(json!({"dataset": "new", "prior": "old"}));
    assert_eq!((&again["report"]["rows"], &again["report"]["prior"]["model"]), (&json!(6), &json!("old")));
}
