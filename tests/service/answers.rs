//! The further questions: commitments, budgets, work under way, guesses and precedents.

use serde_json::{Value, json};

use crate::harness::{App, number, pluck};
use crate::histories::bids;

fn app() -> App {
    let app = App::start();
    app.learn("bids", bids(120));
    app
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((number(value) - expected).abs() <= 1e-6 * expected.abs().max(1.0), "{value} is not {expected}");
}

#[test]
fn commitments_and_odds_agree_with_the_intervals() {
    let app = app();
    for project in [
        "size=40&language=go",
        "size=30..60&language=go",
        "size=40&spent=190",
        "size=40&language=go&spent=90&scope_growth=0.3",
    ] {
        let answer = app.get(&format!("/estimate?{project}&p=0.9&p=0.1&p=0.5")).expect(200);
        let (upper, lower) = (number(&answer["intervals"][0]["upper"]), number(&answer["intervals"][0]["lower"]));
        for (quantile, effort) in
            answer["quantiles"].as_array().unwrap().iter().zip([upper, lower, number(&answer["estimate"])])
        {
            assert_near(&quantile["effort"], effort);
        }
        assert_near(&app.get(&format!("/estimate?{project}&budget={upper}")).expect(200)["budget"]["probability"], 0.9);
    }
    let [over, same] = ["size=40&spent=301&budget=300", "size=40&spent=0"]
        .map(|query| app.get(&format!("/estimate?{query}")).expect(200));
    assert_eq!(over["budget"], json!({"effort": 300.0, "probability": 0.0}));
    assert_near(&over["remaining"]["estimate"], number(&over["estimate"]) - 301.0);
    assert_eq!(same["remaining"]["intervals"], app.get("/estimate?size=40").expect(200)["intervals"]);
}

#[test]
fn a_total_shows_what_is_spent_what_is_allowed_for_and_how_far_a_budget_reaches() {
    let app = app();
    let projects = json!([{"size": 40, "language": "go"}, {"size": "150..300", "language": "cobol"}, {"size": 20, "language": "go"}]);
    let ask = |mut request: Value| {
        request.as_object_mut().unwrap().extend([("projects".into(), projects.clone()), ("total".into(), json!(true))]);
        app.post("/estimate", request).expect(200)
    };
    let listed = ask(json!({"spent": [250, null, 10], "budget": 600, "p": [0.85]}));
    let total = &listed["total"];
    assert_eq!((&total["spent"], &total["budget"]["reach"]), (&json!(260.0), &json!({"p": 0.85, "items": 1})));
    assert_near(
        &total["expected"],
        listed["estimates"].as_array().unwrap().iter().map(|answer| number(&answer["expected"])).sum(),
    );
    assert!(
        number(&listed["estimates"][1]["risk_share"]) > 0.9
            && total["covers"].as_str().unwrap().contains("3 listed items only")
    );
    assert_eq!(pluck(&listed["estimates"], "spent"), json!([250.0, null, 10.0]));

    let grown = ask(json!({"spent": [250, null, 10], "scope_growth": 0.25}));
    assert_near(&grown["total"]["remaining"]["estimate"], 1.25 * number(&total["remaining"]["estimate"]));
    assert_near(&grown["total"]["scope_growth"]["effort"], 0.25 * number(&total["remaining"]["estimate"]));
    assert_eq!(pluck(&grown["estimates"], "estimate"), pluck(&listed["estimates"], "estimate"));
}

#[test]
fn precedents_are_those_that_the_model_learned_from() {
    let app = app();
    app.post("/datasets/bids/projects", "id,size,language,effort\nLATER,300,cobol,1\n").expect(200);
    let answer = app.get("/estimate?size=300&language=cobol&similar=4&why=true").expect(200);
    let similar = answer["similar"].as_array().unwrap();
    assert!(
        similar.len() == 4 && similar.iter().all(|past| number(&past["effort"]) > 1_000.0 && past["id"].is_string()),
        "{answer}"
    );
    assert_eq!(pluck(&answer["why"]["factors"], "feature"), json!(["size", "language"]));
    let batch = app
        .post("/estimate", json!({"projects": [{"size": 300, "language": "cobol"}], "similar": 4, "why": true}))
        .expect(200);
    assert_eq!(
        (&batch["estimates"][0]["similar"], &batch["estimates"][0]["why"]),
        (&answer["similar"], &answer["why"])
    );
}

/// In each release, the last of four items is raised after the first has finished.
#[test]
fn a_total_says_how_past_releases_grew() {
    let rows = (1..=6).flat_map(|month| (1..=4).map(move |item| (month, item))).map(|(month, item)| {
        let created = if item == 4 { 15 } else { 1 };
        format!(
            "T{month}{item},R{month},2026-{month:02}-{created:02},2026-{month:02}-{},{item},{}\n",
            8 + 4 * item,
            10 * item
        )
    });
    let app = App::start();
    let model = app.learn("tickets", format!("id,Release,created,finished,size,effort\n{}", rows.collect::<String>()));
    let growth = &model["report"]["release_growth"];
    assert_eq!((&growth["count"], &growth["releases"][0]["name"]), (&json!(5), &json!("R5")));
    assert_near(&growth["median"], 40.0 / 60.0);
    let total = app.post("/estimate", json!({"projects": [{"size": 1}, {"size": 2}], "total": true})).expect(200);
    assert!(total["total"]["covers"].as_str().unwrap().contains("grew by 67%"), "{total}");
}

#[test]
fn a_bad_question_is_named() {
    let app = app();
    for (query, words) in [
        ("p=85", "`p` must be strictly between"),
        ("budget=-1", "`budget`"),
        ("budget=NaN", "`budget`"),
        ("budget=1&budget=2", "x.budget"),
        ("spent=-1", "`spent`"),
        ("spent=inf", "`spent`"),
        ("similar=101", "`similar`"),
        ("scope_growth=20", "0.2 for 20%"),
        ("why=maybe", "`why`"),
        ("size=60..30", "the lower first"),
        ("size=30..", "the lower first"),
        ("size=0.1...5", "the lower first"),
        ("size=30-60", "`30..60`"),
    ] {
        app.get(&format!("/estimate?{query}")).refused(422, "invalid_value", words);
    }
    app.post("/estimate", json!({"projects": [{}, {}], "spent": [1]})).refused(422, "invalid_value", "each of the 2");
    app.post("/estimate", json!({"projects": vec![json!({"size": "1..2"}); 1_001]})).refused(413, "too_large", "1,000");
}

#[test]
fn a_feature_named_as_a_parameter_is_not_lost_in_silence() {
    let app = App::start();
    app.learn("bids", bids(40).replacen("size", "p", 1));
    let taken = app.get("/estimate?p=0.5&language=go").expect(200);
    assert!(taken["warnings"][0]["message"].as_str().unwrap().contains("`x.p`"), "{taken}");
    assert_eq!(app.get("/estimate?x.p=40&language=go").expect(200)["warnings"], json!([]));
}
