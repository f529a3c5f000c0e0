//! The least risky model, through the command and the page.

use serde_json::json;

use crate::harness::{App, Home, number, page};
use crate::histories::bids;
use crate::run::run;

#[test]
fn the_command_leads_with_the_model_to_use() {
    let app = App::start_with(&Home::new(), |command| command.env("RUST_LOG", "error"));
    run(&app.home, "least-risky --model none").fails(4, "none");
    std::fs::write(app.home.folder().join("bids.csv"), bids(120)).unwrap();
    run(&app.home, "upload bids.csv --unit hours").says("");
    for (name, params) in
        [("vague", "--param features=language"), ("rash", "--param interval=bootstrap"), ("sound", "")]
    {
        run(&app.home, &format!("train bids --name {name} --method log-linear {params}")).says("");
    }
    let choose = |flags: &str| run(&app.home, &format!("least-risky --model vague --model rash --model sound {flags}"));
    let said = choose("--cl 0.95 size=40 language=go").says("95% sure").says("set aside. Its");
    assert!(said.out.starts_with("Use `sound`"), "{}", said.out);
    run(&app.home, "least-risky --model rash size=40").says("Rely on none");
    run(&app.home, "least-risky --model sound --model vague sise=40").fails(3, "did you mean `size`");

    std::fs::write(app.home.folder().join("rivals.csv"), "size,language\n40,cobol\n90,cobol\n").unwrap();
    let [small, large, both] = ["size=40", "size=90", "--rivals rivals.csv"].map(|project| {
        choose(&format!("{project} language=go --json")).json()["models"][2]["union"]["intervals"][0].take()
    });
    assert_eq!(both, json!({"cl": 0.8, "lower": number(&small["lower"]), "upper": number(&large["upper"])}));
}

#[test]
fn the_page_asks_for_the_features_of_the_chosen_models() {
    let app = App::start();
    app.upload("bids", bids(60));
    app.train(json!({"dataset": "bids", "name": "<i>sound", "method": "log-linear"}));
    app.train(
        json!({"dataset": "bids", "name": "vague", "method": "log-linear", "params": {"features": ["language"]}}),
    );
    assert!(!page(&app, "/app/least-risky").contains("Describe the project"));
    let shown = page(&app, "/app/least-risky?model.%3Ci%3Esound=on&model.vague=on&x.size=40");
    assert!(shown.contains("Use <code>&#60;i&#62;sound</code>") && !shown.contains("<i>"), "{shown}");
    assert_eq!(shown.matches(r#"name="x.language""#).count(), 1);
}
