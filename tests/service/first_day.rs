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
    refused("kloc=40", 422, "unknown_name", "`kloc`");
    refused("estimate=40&why=true", 422, "unanswerable", "need a history");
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
}
