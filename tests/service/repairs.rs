//! Later files neither double nor spoil a history, and what is stored can be seen and repaired.

use serde_json::{Value, json};

use crate::harness::{ADMIN_KEY, App, pluck};
use crate::histories::{bids, tickets, without_ids};
use crate::run::Run;

fn add(app: &App, file: impl ToString) -> Value {
    let reply = app.post("/datasets/bids/projects", file).expect(200);
    json!([reply["added"], reply["updated"], reply["rows"]])
}

/// Every page of a listing.
fn projects(app: &App, query: &str) -> Vec<Value> {
    let (mut all, mut after) = (Vec::new(), String::new());
    loop {
        let page = app.get(&format!("/datasets/bids/projects?{query}{after}")).expect(200);
        all.extend(page["items"].as_array().unwrap().iter().cloned());
        let Some(next) = page["next"].as_str() else { return all };
        after = format!("&after={next}");
    }
}

#[test]
fn the_same_rows_added_twice_change_nothing_even_at_once() {
    let app = App::start();
    app.upload("bids", without_ids(&bids(30)));
    let more = "size,language,effort\n7,go,30\n7,go,30\n9,java,50\n";
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| add(&app, more)))));
    assert_eq!(add(&app, "Language;Size;Effort\nJAVA;9;50\ngo;7;30,0\ngo;7;30\n"), json!([0, 0, 33]));
    assert_eq!(add(&app, without_ids(&bids(35))), json!([5, 0, 38]));
}

#[test]
fn projects_that_differ_only_in_name_are_both_kept() {
    let app = App::start();
    app.upload("bids", bids(30).replace("id,", "project,").replace('P', "Site "));
    let twin = bids(1).replace("id,", "project,").replace("P1,", "Another site,");
    assert_eq!([add(&app, &twin), add(&app, &twin)], [json!([1, 0, 31]), json!([0, 0, 31])]);
}

#[test]
fn a_row_with_a_blank_id_is_added_once_and_may_get_its_id_later() {
    let app = App::start();
    app.upload("bids", bids(30));
    let blank = "id,size,language,effort\n,7,go,30\n";
    assert_eq!([add(&app, blank), add(&app, blank)], [json!([1, 0, 31]), json!([0, 0, 31])]);
    assert_eq!(add(&app, blank.replace("\n,", "\nP31,")), json!([0, 1, 31]));
    assert_eq!(projects(&app, "")[30]["id"], "P31");
}

#[test]
fn a_file_about_other_work_is_refused_unless_confirmed() {
    let app = App::start();
    app.upload("bids", bids(30));
    let file = |header: &str, row: fn(usize) -> String| format!("{header}\n{}", (1..=20).map(row).collect::<String>());
    let other_columns = file("id,pages,effort", |id| format!("P{id},{id},{}\n", 9_000 + id));
    let other_team = file("id,size,language,effort", |id| format!("P{id},{},php,{}\n", id + 500, 70 + id));
    let other_ids = file("id,pages,author,effort", |id| format!("B{id},{id},a{},{id}\n", id % 2));
    for unrelated in [&other_columns, &other_team, &other_ids] {
        app.post("/datasets/bids/projects", unrelated).refused(422, "unrelated_file", "`confirm=true`");
    }
    assert_eq!(app.get("/datasets/bids").expect(200)["revision"], 1);
    assert_eq!(add(&app, file("id,effort", |id| format!("P{id},{}\n", 9_000 + id))), json!([0, 20, 30]));
    assert_eq!(
        add(&app, file("id,effort,comment", |id| format!("P{id},{},late timesheet\n", 9_100 + id))),
        json!([0, 20, 30])
    );
    assert_eq!(add(&app, bids(31)), json!([1, 20, 31]));
    assert_eq!(app.post("/datasets/bids/projects?confirm=true", other_team).expect(200)["updated"], 20);
}

#[test]
fn all_that_is_stored_is_listed_by_state_a_page_at_a_time() {
    let app = App::start();
    app.upload("bids", tickets(1_100).replacen("In progress", "Cancelled", 1));
    let all = projects(&app, "limit=137");
    assert_eq!(all.len(), 1_100);
    assert_eq!(
        [&all[0]["id"], &all[0]["row"], &all[0]["state"], &all[0]["values"]["labels"]],
        [&json!("T-1"), &json!(1), &json!("finished"), &json!("page")]
    );
    for (state, count) in [("finished", 1_095), ("open", 4), ("dropped", 1)] {
        let listed = projects(&app, &format!("state={state}&limit={}", 1 + count / 3));
        assert!(
            listed.len() == count && listed.iter().eq(all.iter().filter(|project| project["state"] == state)),
            "{state}"
        );
    }
    add(&app, "id,status,effort\nT-1100,Done,9\n");
    assert_eq!(pluck(&projects(&app, "state=open").into(), "id"), json!(["T-1097", "T-1098", "T-1099"]));
    app.get("/datasets/bids/projects?after=x").refused(422, "invalid_value", "`after`");
    app.get("/datasets/bids/projects?limit=0").refused(422, "invalid_value", "`limit`");
}

#[test]
fn an_upload_and_a_removal_can_each_be_undone_whole() {
    let app = App::start();
    app.upload("bids", tickets(20));
    let before = projects(&app, "");
    app.post("/datasets/bids/undo", "").refused(422, "invalid_value", "first upload");

    add(
        &app,
        "id,status,effort\nT-1,Done,999\nT-2,In progress,500\nT-19,Cancelled,1\nT-20,Done,5\nN-1,Done,3\nN-2,To do,\n",
    );
    let undone = app.post("/datasets/bids/undo", "").expect(200);
    assert_eq!(json!([undone["added"], undone["updated"], undone["removed"], undone["revision"]]), json!([1, 1, 2, 3]));
    assert_eq!(projects(&app, ""), before);
    app.post("/datasets/bids/undo", "").refused(422, "ambiguous", "undid revision 2 already");

    app.delete("/datasets/bids/projects?id=T-3&id=T-99").refused(404, "not_found", "t-99");
    app.delete("/datasets/bids/projects").refused(400, "malformed_request", "`id`");
    assert_eq!(app.delete("/datasets/bids/projects?id=t-3&id=T-18&row=3&row=5").expect(200)["removed"], 3);
    assert_eq!(projects(&app, "").len(), 17);
    app.post("/datasets/bids/undo", "").expect(200);
    assert_eq!(projects(&app, ""), before);
    let revisions = app.get("/datasets/bids/revisions").expect(200)["items"].take();
    assert_eq!(
        [pluck(&revisions, "rows"), pluck(&revisions, "undoes")],
        [json!([3, 3, 6, 6, 20]), json!([4, null, 2, null, null])]
    );
}

#[test]
fn undoing_an_earlier_upload_keeps_later_changes_and_lets_forecasts_count_again() {
    let app = App::start();
    app.learn("bids", bids(20));
    add(&app, "id,effort\nP1,111\nP2,222\nP21,333\n");
    add(&app, "id,effort\nP2,444\n");
    for changed in [1, 0] {
        let undone = app.post("/datasets/bids/undo?revision=2", "").expect(200);
        assert_eq!(
            json!([undone["updated"], undone["removed"], undone["rows"], undone["revision"]]),
            json!([changed, changed, 20, 4])
        );
    }
    assert!(projects(&app, "")[0]["effort"] != 111.0 && projects(&app, "")[1]["effort"] == 444.0);
    assert_eq!(app.post("/forecasts", json!({"id": "P21", "project": {"size": 40}})).expect(201)["late"], false);
}

#[test]
fn the_command_shows_and_repairs_a_history() {
    let app = App::start();
    app.upload("bids", bids(20));
    let run = |words: &str| {
        Run::of(
            app.home
                .command()
                .current_dir(app.home.folder())
                .env("EFFORTCAST_ADMIN_KEY", ADMIN_KEY)
                .args(words.split(' ')),
        )
    };
    std::fs::write(app.home.folder().join("other.csv"), "id,pages,effort\nP1,1,9001\nP2,2,9002\nP3,3,9003\n").unwrap();
    run("datasets add bids other.csv").fails(3, "`--confirm`");
    run("datasets add bids other.csv --confirm").says("3 updated");
    run("datasets projects bids --state finished").says("9,000");
    run("datasets undo bids").says("That is revision 3");
    run("datasets remove bids P1 P2 --row 20").says("3 removed");
    run("datasets revisions bids").says("undid 2");
    run("datasets undo bids --revision 4").says("which makes 20 projects");
}
