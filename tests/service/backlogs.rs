//! A backlog through the API: as a file, and as the open items that a dataset holds.

use serde_json::json;

use crate::harness::{App, number, pluck};
use crate::histories::{bids, tickets};

#[test]
fn a_file_gets_the_answers_of_its_rows_asked_as_a_batch() {
    let app = App::start();
    app.learn("bids", bids(60));
    let file = "id;size;language;status;spent\nN1;40;go;To do;\nN2;90;cobol;In progress;300\nN3;10;go;Done;55\n";
    let plan = app.post("/backlog?budget=1500", file).expect(200);
    let projects = json!([{"size": 40, "language": "go"}, {"size": 90, "language": "cobol"}]);
    let batch = json!({"projects": projects, "spent": [0, 300], "budget": 1500, "total": true});
    let batch = app.post("/estimate", batch).expect(200);
    assert_eq!(pluck(&plan["estimates"], "id"), json!(["N1", "N2"]));
    assert_eq!(pluck(&plan["estimates"], "intervals"), pluck(&batch["estimates"], "intervals"));
    assert_eq!(plan["total"]["budget"], batch["total"]["budget"]);
    app.post("/backlog?budgte=1", file).refused(400, "malformed_request", "did you mean `budget`");
}

#[test]
fn a_datasets_open_items_are_its_backlog_until_they_finish() {
    let app = App::start();
    app.learn("tickets", tickets(60));
    let (stored, sent) = (app.get("/backlog").expect(200), app.post("/backlog", tickets(60)).expect(200));
    assert_eq!(pluck(&stored["estimates"], "id"), json!(["T-56", "T-57", "T-58", "T-59", "T-60"]));
    assert_eq!(stored["total"]["intervals"], sent["total"]["intervals"]);
    assert!(number(&stored["total"]["spent"]) > 0.0);

    app.post("/datasets/tickets/projects", tickets(62)).expect(200);
    let later = app.get("/backlog").expect(200);
    assert_eq!(pluck(&later["estimates"], "id"), json!(["T-58", "T-59", "T-60", "T-61", "T-62"]));
}

#[test]
fn estimates_that_a_file_has_in_seconds_are_converted_once() {
    let app = App::start();
    let row = |id: usize| format!("T{id},{},{}\n", 7_200 << (id % 4), (6_300 + 900 * (id % 3)) << (id % 4));
    let file = "id,Estimate,effort\n".to_owned() + &(0..40).map(row).collect::<String>();
    app.post("/datasets?name=seconds", file).expect(201);
    app.train(json!({"dataset": "seconds"}));
    let asked = app.get("/estimate?Estimate=8").expect(200)["estimate"].take();
    let plan = app.post("/backlog", "id,Estimate\nN1,28800\n").expect(200);
    assert!((7.0..9.0).contains(&asked.as_f64().unwrap()) && plan["estimates"][0]["estimate"] == asked, "{plan}");
}
