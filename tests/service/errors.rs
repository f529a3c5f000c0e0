//! One refusal, in the terms of each interface.

use serde_json::json;

use crate::harness::App;
use crate::run::Run;

const FILE: &str = "size,finished,effort\n4,01/02/2026,30\n9,03/04/2026,70\n6,05/06/2026,41\n";

#[test]
fn a_refusal_names_its_field_and_its_remedies_as_parameters_or_as_flags() {
    let app = App::start();
    let problem = app.post("/datasets?name=bids&date=finished", FILE).expect(422);
    assert_eq!(problem["field"], json!({"kind": "column", "name": "finished"}));
    assert_eq!([&problem["remedies"][0]["option"], &problem["remedies"][0]["value"]], ["dates", "dmy"]);
    assert!(problem["detail"].as_str().unwrap().contains("`dates=dmy`"), "{problem}");

    let file = app.home.folder().join("bids.csv");
    std::fs::write(&file, FILE).unwrap();
    Run::of(app.home.command().args(["estimate", "--date", "finished", "--history"]).arg(file))
        .fails(3, "`--dates dmy`");

    let problem = app.get("/estimate?cl=8").expect(422);
    assert_eq!(problem["field"], json!({"kind": "parameter", "name": "cl"}));
}
