//! Cost and duration beside effort, several quotes, and the share complete.

use serde_json::json;

use crate::harness::{App, Home, number, page, pluck};
use crate::histories::bids;
use crate::run::{run, run_against};

/// An hour costs about €90, and a project lasts about the root of its hours, in weeks.
fn projects() -> String {
    let row = |row: usize| {
        let (size, noise) = (5 + row * 37 % 90, |cycle: usize| 0.9 + (row % cycle) as f64 / (cycle - 1) as f64 / 5.0);
        let hours = (20.0 * size as f64 * noise(11).powi(3)).round();
        format!("P{row},{size},{hours},\"€{:.0}\",{:.1}\n", 90.0 * hours * noise(5), hours.sqrt() * noise(7))
    };
    "id,size,Actual hours,Cost,Duration (weeks)\n".to_owned() + &(0..60).map(row).collect::<String>()
}

#[test]
fn one_question_gives_effort_cost_and_duration_that_agree() {
    let app = App::start();
    app.post("/datasets?name=jobs", projects()).expect(201);
    assert_eq!(app.train(json!({"dataset": "jobs"}))["report"]["also"], json!(["cost", "duration"]));
    assert!(app.get("/estimate?size=45").expect(200).get("also").is_none());
    for question in ["size=45", "size=45&spent=1400", "size=45&scope_growth=0.5", "size=20..80"] {
        let answer = app.get(&format!("/estimate?{question}&also=all")).expect(200);
        let (hours, also) = (number(&answer["estimate"]), &answer["also"]);
        assert_eq!(pluck(also, "unit"), json!(["EUR", "weeks"]));
        assert!((number(&also[0]["estimate"]) / hours / 90.0 - 1.0).abs() < 0.08, "{answer}");
        assert!((number(&also[1]["estimate"]) / hours.sqrt() - 1.0).abs() < 0.08, "{answer}");
    }
    let both = json!({"projects": [{"size": 45}, {"size": 20}], "total": true, "also": ["cost", "duration"]});
    let answers = app.post("/estimate", both).expect(200);
    assert_eq!(pluck(&answers["total"]["also"], "quantity"), json!(["cost"]));
    let parts: f64 = [0, 1].map(|part| number(&answers["estimates"][part]["also"][0]["expected"])).iter().sum();
    assert!((number(&answers["total"]["also"][0]["expected"]) / parts - 1.0).abs() < 1e-9);
    app.get("/estimate?size=45&also=effort").refused(422, "unanswerable", "needs a column");
    app.get("/estimate?size=45&also=weight").refused(422, "invalid_value", "cost, duration");

    assert!(page(&app, "/app/models/jobs?x.size=45").contains("it should last about"));
    let home = Home::new();
    std::fs::write(home.folder().join("jobs.csv"), projects()).unwrap();
    run(&home, "estimate --history jobs.csv size=45").says("It should cost about").says("it should last about");
    run(&home, "estimate --history jobs.csv --target Cost size=45").says("It should take about");
}

#[test]
fn a_cost_is_the_same_whatever_else_the_batch_gives() {
    let app = App::start();
    app.post("/datasets?name=jobs", projects()).expect(201);
    app.train(json!({"dataset": "jobs"}));
    let cost = |projects| {
        let answers = app.post("/estimate", json!({"projects": projects, "also": ["cost"]})).expect(200);
        number(&answers["estimates"][0]["also"][0]["estimate"])
    };
    assert_eq!(cost(json!([{}])), cost(json!([{}, {"size": 45}])));
}

#[test]
fn each_quote_has_the_odds_of_that_budget() {
    let app = App::start();
    app.learn("bids", bids(60));
    let ask = |query: &str| app.get(&format!("/estimate?size=40&{query}")).expect(200);
    let alone = ["1k", "150", "260"].map(|quote| ask(&format!("budget={quote}"))["budget"].take());
    assert_eq!(ask("budgets=1k&budgets=150&budgets=260")["budgets"], json!(alone));
    let total = app.post("/estimate", json!({"projects": [{"size": 40}], "total": true, "budgets": [150]})).expect(200);
    assert_eq!(total["total"]["budgets"][0], alone[1]);
    app.get("/estimate?budgets=-1").refused(422, "invalid_value", "`budgets`");
    app.post("/estimate", json!({"projects": [{}], "budgets": vec![1; 101]})).refused(413, "too_large", "100");
    assert_eq!(page(&app, "/app/models/bids?budgets=150%3B+260,+1k").matches(r#"<td class="figure"><b>"#).count(), 3);
}

#[test]
fn the_share_complete_is_evidence_beside_what_is_spent() {
    let app = App::start();
    app.learn("bids", bids(60));
    let spent = (number(&app.get("/estimate?size=40").expect(200)["estimate"]) / 2.0).round();
    let ask = |share: &str| app.get(&format!("/estimate?size=40&spent={spent}&share_complete={share}"));
    let [behind, unsaid, ahead] = ["0.15", "", "90%25"].map(|share| ask(share).expect(200)["estimate"].take());
    assert!(
        number(&ahead) < 0.9 * number(&unsaid) && number(&behind) > 1.2 * number(&unsaid) && number(&ahead) > spent
    );
    assert!((number(&ask("1%25").expect(200)["estimate"]) / number(&unsaid) - 1.0).abs() < 0.15);
    let early = app.get("/estimate?size=40&language=go&spent=5&share_complete=0.9").expect(200);
    assert_eq!(pluck(&early["warnings"], "code"), json!(["unlikely_share"]));
    ask("40").refused(422, "invalid_value", "such as 0.4 or 40%");
    app.get("/estimate?size=40&share_complete=0.4").refused(422, "invalid_value", "needs `spent`");

    let flags = format!("estimate size=40 --spent {spent} --share-complete 15% --json");
    assert_eq!(run_against(&app, &flags).json()["estimate"], behind);
    for [first, second] in [["15", "90"], ["15%", "90%"], ["0.15", "0.9"]] {
        let file = format!("id,size,Hours so far,% Complete\nA,40,{spent},{first}\nB,40,{spent},{second}\nC,40,0,0\n");
        let estimates = pluck(&app.post("/backlog", file).expect(200)["estimates"], "estimate");
        assert_eq!((&estimates[0], &estimates[1]), (&behind, &ahead));
    }
}

#[test]
fn rivals_with_no_ids_are_named_by_what_sets_them_apart() {
    let home = Home::new();
    std::fs::write(home.folder().join("bids.csv"), bids(40)).unwrap();
    std::fs::write(home.folder().join("rivals.csv"), "size,language\n30,go\n60,go\n").unwrap();
    run(&home, "estimate --history bids.csv --backlog rivals.csv --union")
        .says("row 2: size=30")
        .says("row 3: size=60");
}
