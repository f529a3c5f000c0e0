use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::json;

use crate::harness::{App, Reply, number, pluck};
use crate::histories::bids;

#[test]
fn an_upload_says_how_it_was_read_and_what_was_skipped() {
    let app = App::start();
    let file = "ref,kloc,client,quote,done,notes,effort\n\
                A,10,7,90,2026-01-05,x,100\n\
                B,20,8,150,2026-02-05,y,\n\
                C,30,7,,2026-03-05,z,-4\n\
                A,40,9,300,2026-04-05,x,410\n\
                D,50,9,380,2026-05-05,y,lots\n\
                E,60,8,500,2026-06-05,z,640\n";
    let query = "name=bids&target=effort&unit=hours&id=ref&date=done&estimate=quote&categorical=client&ignore=notes";
    let reply = app.post(&format!("/datasets?{query}"), file);
    let location = reply.headers["location"].to_str().unwrap().to_owned();
    let dataset = reply.expect(201);

    assert_eq!((&dataset["name"], &dataset["rows"], &dataset["unit"]), (&json!("bids"), &json!(2), &json!("hours")));
    assert_eq!(
        pluck(&dataset["columns"], "role"),
        json!(["id", "feature", "feature", "estimate", "date", "ignored", "target"])
    );
    assert_eq!(
        pluck(&dataset["columns"], "kind"),
        json!(["category", "number", "category", "number", "date", "category", "number"])
    );
    let skipped = json!([
        {"row": 3, "reason": "effort is empty"},
        {"row": 4, "reason": "effort is -4, and must be above zero"},
        {"row": 5, "reason": "its id `A` is already on row 2"},
        {"row": 6, "reason": "effort is `lots`, which is not a number"},
    ]);
    assert_eq!(dataset["skipped"], skipped);
    assert_eq!(app.get(&location).expect(200), dataset);
    assert_eq!(app.get("/datasets/bids").expect(200), dataset);
}

#[test]
fn a_dry_run_reports_the_same_and_stores_nothing() {
    let app = App::start();
    let tried = app.post("/datasets?name=bids&target=effort&unit=hours&dry_run=true", bids(20)).expect(200);
    app.get("/datasets/bids").refused(404, "not_found", "bids");
    let stored = app.upload("bids", bids(20));
    assert_eq!((&tried["rows"], &tried["columns"]), (&stored["rows"], &stored["columns"]));
}

#[test]
fn a_multipart_form_is_read_as_its_file_is() {
    let app = App::start();
    let workbook = include_bytes!("../files/fixtures/bids.xlsx").as_slice();
    let send = |form: Form| Reply::to(app.request(Method::POST, "/datasets?name=bids&dry_run=true").multipart(form));
    let file = || Part::bytes(workbook).file_name("bids.xlsx");
    let by_form = send(Form::new().text("ignore", "Kind").part("upload", file())).expect(200);
    let bare = app
        .request(Method::POST, "/datasets?name=bids&dry_run=true&ignore=Kind")
        .header("Content-Type", "multipart/form-data; boundary=x");
    assert_eq!(by_form, Reply::to(bare.body(workbook)).expect(200));
    assert_eq!(by_form["rows"], 24);
    send(Form::new().text("target", "effort")).refused(400, "malformed_request", "no file");
    send(Form::new().part("a", file()).part("b", file())).refused(400, "malformed_request", "more than one");
}

#[test]
fn of_uploads_that_race_for_a_name_one_wins_whole() {
    let app = App::start();
    let replies = std::thread::scope(|scope| {
        let app = &app;
        let racers = [5_000, 5_001, 5_002, 5_003]
            .map(|rows| scope.spawn(move || app.post("/datasets?name=bids&target=effort", bids(rows))));
        racers.map(|racer| racer.join().unwrap())
    });
    let (won, lost): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 201);
    assert_eq!(won.len(), 1);
    lost.into_iter().for_each(|reply| reply.refused(409, "name_taken", "bids"));
    assert_eq!(app.get("/datasets").expect(200)["items"], json!([won[0].body]));
    assert_eq!(app.train(json!({"dataset": "bids"}))["report"]["rows"], won[0].body["rows"]);
}

#[test]
fn a_later_file_adds_and_updates_projects_by_id() {
    let app = App::start();
    let first = bids(12);
    app.upload("bids", &first);
    let unchanged = first.lines().nth(1).unwrap();
    let revised = app
        .post(
            "/datasets/bids/projects",
            format!("id,size,language,effort\n{unchanged}\np2,10,go,55\nP13,20,go,90\nP14,9,go,\n"),
        )
        .expect(200);
    let counts =
        ["rows", "added", "updated", "unchanged", "revision", "skipped_count"].map(|field| number(&revised[field]));
    assert_eq!(counts, [13.0, 1.0, 1.0, 1.0, 2.0, 1.0]);

    // It now learns as if it had been uploaded so in the first place.
    let whole = first.replace(first.lines().nth(2).unwrap(), "P2,10,go,55") + "P13,20,go,90\n";
    assert_eq!(app.train(json!({"dataset": "bids"}))["report"], app.learn("whole", whole)["report"]);
}

#[test]
fn an_update_keeps_the_columns_that_its_file_lacks() {
    let app = App::start();
    app.upload("bids", "id,size,effort\nP1,10,50\n");
    assert_eq!(app.post("/datasets/bids/projects", r#"[{"id": "P1", "effort": 60}]"#).expect(200)["updated"], 1);
    assert_eq!(app.post("/datasets/bids/projects", "effort;size;id\n60;10;P1\n").expect(200)["unchanged"], 1);
    app.post("/datasets/bids/projects", "size,effort\n1,2\n").refused(422, "unknown_name", "`id`");
}

#[test]
fn additions_at_the_same_moment_are_all_kept() {
    let app = App::start();
    app.upload("bids", bids(10));
    std::thread::scope(|scope| {
        for number in 0..12 {
            let app = &app;
            scope.spawn(move || {
                app.post("/datasets/bids/projects", format!("id,size,effort\nN{number},5,30\nsame,6,31\n")).expect(200)
            });
        }
    });
    assert_eq!(app.get("/datasets/bids").expect(200)["rows"], 23);
    assert_eq!(app.train(json!({"dataset": "bids"}))["report"]["rows"], 23);
}

#[test]
fn a_listing_comes_newest_first_a_page_at_a_time() {
    let app = App::start();
    for name in ["a", "b", "c", "d"] {
        app.upload(name, bids(2));
    }
    let first = app.get("/datasets?limit=2").expect(200);
    let second = app.get(&format!("/datasets?limit=2&after={}", first["next"].as_str().unwrap())).expect(200);
    assert_eq!(
        [pluck(&first["items"], "name"), pluck(&second["items"], "name")],
        [json!(["d", "c"]), json!(["b", "a"])]
    );
    assert!(second["next"].is_null());
    app.get("/datasets?limit=0").refused(422, "invalid_value", "limit");
}

#[test]
fn a_dataset_with_models_is_deleted_only_with_cascade() {
    let app = App::start();
    app.learn("bids", bids(20));
    app.get("/estimate?model=bids&size=50").expect(200);
    app.delete("/datasets/bids").refused(409, "dataset_in_use", "cascade=true");
    app.get("/datasets/bids").expect(200);

    app.delete("/datasets/bids?cascade=true").expect(204);
    app.get("/estimate?model=bids&size=50").refused(404, "not_found", "bids");
    assert_eq!(app.get("/datasets").expect(200)["items"], json!([]));
    assert_eq!(app.learn("bids", bids(20))["version"], 1);
}
