use serde_json::{Value, json};

use crate::harness::{App, number, pluck};
use crate::histories::bids;

fn width(answer: &Value) -> f64 {
    (number(&answer["intervals"][0]["upper"]) / number(&answer["intervals"][0]["lower"])).ln()
}

#[test]
fn an_estimate_has_its_median_its_mean_and_the_intervals_asked_for() {
    let app = App::start();
    let model = app.learn("bids", bids(300));
    let answer = app.get("/estimate?size=50&language=go&cl=0.8&cl=0.5").expect(200);
    assert_eq!(answer["model"], json!({"id": model["id"], "name": "bids", "version": 1, "method": "synb-rvm"}));
    assert_eq!((&answer["unit"], &answer["warnings"]), (&json!("hours"), &json!([])));
    assert_eq!(pluck(&answer["intervals"], "cl"), json!([0.8, 0.5]));
    assert!((number(&answer["estimate"]) / 250.0 - 1.0).abs() < 0.1, "{answer}");
    assert!((number(&answer["expected"]) / 261.5 - 1.0).abs() < 0.1, "{answer}");
    assert!((width(&answer) / (2.0 * 1.2816 * 0.3) - 1.0).abs() < 0.15, "{answer}");
}

#[test]
fn what_is_missing_unseen_or_out_of_range_is_named_and_widens_the_interval() {
    let app = App::start();
    app.learn("bids", bids(60));
    let usual = width(&app.get("/estimate?size=50&language=go").expect(200));
    for (query, code, feature) in [
        ("language=go", "missing_feature", "size"),
        ("size=50", "missing_feature", "language"),
        ("size=50&language=zig", "unseen_category", "language"),
        ("size=40000&language=go", "out_of_range", "size"),
    ] {
        let answer = app.get(&format!("/estimate?{query}")).expect(200);
        assert_eq!(
            [pluck(&answer["warnings"], "code"), pluck(&answer["warnings"], "feature")],
            [json!([code]), json!([feature])]
        );
        assert!(width(&answer) > 1.1 * usual, "{query}: {answer}");
    }
}

#[test]
fn a_url_and_json_give_one_answer_however_the_values_are_typed() {
    let app = App::start();
    app.learn("bids", bids(40));
    let by_url = app.get("/estimate?size=50&language=go").expect(200);
    assert_eq!(app.get("/estimate?x.size=50.0&Language=+GO&id=P99&effort=3").expect(200), by_url);
    let projects = json!([{"size": 50, "language": "go"}, {"language": "Go", "size": "5e1", "id": null}]);
    let batch = app.post("/estimate", json!({"projects": projects})).expect(200);
    assert_eq!(pluck(&batch["estimates"], "intervals"), json!([by_url["intervals"], by_url["intervals"]]));
    assert_eq!(batch.get("total"), None);
}

#[test]
fn a_feature_whose_name_is_taken_is_reached_by_its_prefix() {
    let app = App::start();
    app.learn("bids", bids(40).replace("size,language", "cl,model"));
    let answer = app.get("/estimate?model=bids&cl=0.9&x.cl=50&x.model=go").expect(200);
    assert_eq!((&answer["warnings"], &answer["intervals"][0]["cl"]), (&json!([]), &json!(0.9)));
}

#[test]
fn a_total_of_one_is_that_project_and_of_many_is_narrower_than_its_bounds_added_up() {
    let app = App::start();
    app.learn("bids", bids(100));
    let total = |count: usize| {
        app.post("/estimate", json!({"projects": vec![json!({"size": 50, "language": "go"}); count], "total": true}))
            .expect(200)
    };
    let one = total(1);
    for field in ["estimate", "expected", "intervals", "warnings"] {
        assert_eq!(one["total"][field], one["estimates"][0][field]);
    }
    let many = total(2_000);
    assert!((number(&many["total"]["expected"]) / number(&one["total"]["expected"]) - 2_000.0).abs() < 1e-6);
    assert!((0.05..0.5).contains(&(width(&many["total"]) / width(&one["total"]))), "{}", many["total"]);
}

#[test]
fn the_model_may_be_left_out_only_while_there_is_one_name() {
    let app = App::start();
    app.get("/estimate").refused(404, "not_found", "no model yet");
    app.learn("bids", bids(10));
    app.get("/estimate").expect(200);
    app.train(json!({"dataset": "bids", "name": "rival"}));
    app.get("/estimate").refused(422, "ambiguous", "`bids`, `rival`");
}

#[test]
fn a_bad_question_is_refused_with_its_mend() {
    let app = App::start();
    app.learn("bids", bids(10));
    for level in ["0", "1", "80", "-0.8", "NaN", "high", ""] {
        app.get(&format!("/estimate?cl={level}")).refused(422, "invalid_value", "`cl`");
    }
    app.get("/estimate?szie=5").refused(422, "unknown_name", "did you mean `size`");
    app.get("/estimate?size=big").refused(422, "invalid_value", "`size` must be a number");
    app.get("/estimate?size=1&size=2").refused(422, "invalid_value", "twice");
    app.get("/estimate?days_open=3").refused(422, "unknown_name", "`created`");
    app.post("/estimate", json!({"projects": [{}, {"size": {"a": 1}}]})).refused(
        422,
        "invalid_value",
        "project 2: `size`",
    );
    app.post("/estimate", json!({"projects": [4]})).refused(400, "malformed_request", "project 1");
    app.post("/estimate", json!({"projects": []})).refused(422, "invalid_value", "empty");
    app.post("/estimate", json!({"projects": vec![json!({}); 10_001]})).refused(413, "too_large", "10,000");
}
