use reqwest::Method;
use serde_json::json;

use crate::harness::{App, Reply};
use crate::histories::bids;

const UPLOAD: &str = "/datasets?name=bids&target=effort";

#[test]
fn the_frameworks_own_refusals_are_problems_too() {
    let app = App::start();
    app.get("/nowhere").refused(404, "not_found", "/docs");
    let wrong_method = Reply::to(app.request(Method::PUT, "/datasets"));
    assert!(wrong_method.headers["allow"].to_str().unwrap().contains("POST"));
    wrong_method.refused(405, "method_not_allowed", "PUT");
    app.get("/datasets/%FF").refused(400, "malformed_request", "path");
    app.get("/models?limit=many").refused(400, "malformed_request", "limit");
    app.post("/datasets?target=effort", bids(9)).refused(400, "malformed_request", "`name`");
    app.post(&format!("{UPLOAD}&tagret=x"), bids(9)).refused(400, "malformed_request", "`tagret`");
    app.post("/models", "{").refused(400, "malformed_request", "JSON");
    app.post("/models", json!({"dataset": "bids", "seed": -1})).refused(400, "malformed_request", "seed");
}

#[test]
fn a_file_that_cannot_be_used_stores_nothing() {
    let app = App::start();
    app.post(UPLOAD, "").refused(422, "unreadable_file", "empty");
    app.post(UPLOAD, "size,efort\n1,2\n").refused(422, "unknown_name", "did you mean `efort`");
    app.post(UPLOAD, "size,effort\n1,0\n").refused(422, "invalid_value", "row 2");
    app.post(UPLOAD, "size,effort\n1,\"1,234\"\n").refused(422, "ambiguous", "decimal=");
    app.post(UPLOAD, r#"[{"size": 1, "effort": 2}, {"size": "#).refused(422, "unreadable_file", "JSON");
    assert_eq!(app.get("/datasets").expect(200)["items"], json!([]));
}

#[test]
fn past_a_limit_the_refusal_names_it() {
    let app = App::start();
    let columns: String = (0..2_000).map(|column| format!("c{column},")).collect();
    app.post(UPLOAD, "x".repeat(100 * 1024 * 1024 + 1)).refused(413, "too_large", "100 MB");
    app.post(UPLOAD, format!("effort\n{}", "1\n".repeat(1_000_001))).refused(413, "too_large", "1,000,000 rows");
    app.post(UPLOAD, format!("{columns}effort\n1\n")).refused(413, "too_large", "2,000 columns");
    let long = "é".repeat(3 << 20);
    app.post(UPLOAD, format!("effort,a\n1,\"x\ny\"\n2,{long}\n3,x\n")).refused(
        413,
        "too_large",
        "row 3 passes the limit of 4 MB",
    );
    app.post(UPLOAD, json!([{"effort": 1}, {"effort": 2, "a": long}])).refused(413, "too_large", "row 2 passes");
    app.post(UPLOAD, format!("effort,a\n1,\"x\n2,{long}\n")).refused(422, "unreadable_file", "line 2 is not closed");
    app.post("/models", " ".repeat(2 << 20)).refused(413, "too_large", "1 MB");
}

#[test]
fn odd_names_are_kept_as_text_or_refused() {
    let app = App::start();
    for name in ["", "a%00b", "a%2Fb", "a@1", "..", "+a", "0190b5c4-7c9e-7000-8000-000000000000", &"n".repeat(101)] {
        app.post(&format!("/datasets?name={name}&target=effort"), bids(9)).refused(422, "invalid_value", "`name`");
    }
    for path in [
        "/datasets/a%00",
        "/models/a%00",
        "/models/a@%00",
        "/models/a@99999999999999999999",
        "/models?dataset=%00",
        "/estimate?model=%00",
    ] {
        app.get(path).refused(404, "not_found", "there is no");
    }
    app.delete("/keys/%00").refused(404, "not_found", "there is no");

    let odd = "%27%3B%20DROP%20TABLE%20models%3B%20%3C%C3%A9%3E";
    let file = r#"[{"a\u0000": "x\u0000", "effort": 1}, {"a\u0000": "y", "effort": 2}]"#
        .replace("}]", &format!("}}{}]", r#",{"a\u0000": "x\u0000", "effort": 1.1}"#.repeat(8)));
    let name = app.upload(odd, file)["name"].clone();
    assert_eq!(name, "'; DROP TABLE models; <é>");
    app.train(json!({"dataset": name}));
    assert_eq!(app.get(&format!("/estimate?model={odd}&a%00=x%00")).expect(200)["warnings"], json!([]));
}
