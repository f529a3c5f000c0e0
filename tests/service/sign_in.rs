//! Who gets into the web page, and what they may do there.

use reqwest::Method;
use serde_json::json;

use crate::harness::{ADMIN_KEY, App, Home, Reply};
use crate::histories::bids;

const PAGES: [&str; 6] = [
    "/app",
    "/app/models/bids",
    "/app/models/bids/backlog",
    "/app/models/bids/backtest",
    "/app/models/bids/track-record",
    "/app/models/bids/history",
];
const WRITES: [&str; 6] = [
    "/app",
    "/app/upload",
    "/app/models/bids",
    "/app/models/bids/backtest",
    "/app/models/bids/history",
    "/app/models/bids/change",
];

fn header(reply: &Reply, name: &str) -> String {
    reply.headers.get(name).map_or("", |value| value.to_str().unwrap()).to_owned()
}

fn cookie(reply: &Reply) -> String {
    header(reply, "set-cookie").split(';').next().unwrap().to_owned()
}

fn sign_in(app: &App, key: &str) -> Reply {
    Reply::to(app.bare(Method::POST, "/app/sign-in").body(format!("key={key}")))
}

fn status(app: &App, method: Method, path: &str, cookie: &str) -> u16 {
    Reply::to(app.bare(method, path).header("cookie", cookie)).status
}

#[test]
fn every_page_needs_a_sign_in_and_every_change_a_role() {
    let app = App::start();
    app.learn("bids", bids(30));
    let reader = cookie(&sign_in(&app, &app.key("read")));
    for page in PAGES {
        assert_eq!(
            ["", "effortcast_session=guess", &reader].map(|cookie| status(&app, Method::GET, page, cookie)),
            [303, 303, 200],
            "{page}"
        );
    }
    for write in WRITES {
        assert_eq!(["", &reader].map(|cookie| status(&app, Method::POST, write, cookie)), [303, 403], "{write}");
    }
    let keep = app.bare(Method::POST, "/app/models/bids/backlog?action=keep&id=R1").header("cookie", &reader);
    assert_eq!(Reply::to(keep.body("id,size\nN1,40\n")).status, 403);
    assert_eq!(status(&app, Method::GET, "/models", &reader), 401, "the cookie is for the page alone");
    assert_eq!((sign_in(&app, "wrong").status, sign_in(&app, "").status), (401, 401));
}

#[test]
fn the_cookie_is_guarded_and_writes_from_elsewhere_are_refused() {
    let app = App::start();
    app.learn("bids", bids(30));
    let reply = sign_in(&app, ADMIN_KEY);
    let set = header(&reply, "set-cookie");
    assert!(
        set.contains("HttpOnly") && set.contains("SameSite=Lax") && !set.contains("Secure") && !set.contains(ADMIN_KEY),
        "{set}"
    );
    let proxied =
        app.bare(Method::POST, "/app/sign-in").header("x-forwarded-proto", "https").body(format!("key={ADMIN_KEY}"));
    assert!(header(&Reply::to(proxied), "set-cookie").contains("Secure"));

    let delete = |name, value: &str| {
        let request = app.bare(Method::POST, "/app/models/bids/change").header("cookie", cookie(&reply));
        Reply::to(request.header(name, value).body("action=delete")).status
    };
    let foreign = [
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
        ("sec-fetch-site", "cross-site"),
    ];
    assert_eq!(foreign.map(|(name, value)| delete(name, value)), [403; 4]);
    app.get("/datasets/bids").expect(200);
    assert_eq!((delete("origin", &app.url), app.get("/datasets/bids").status), (303, 404));
}

#[test]
fn a_sign_in_ends_with_its_key_on_every_instance() {
    let home = Home::new();
    let (app, other) = (App::start_in(&home), App::start_in(&home));
    let key = app.key("write");
    let link = Reply::to(app.bare(Method::POST, "/sign-in-links").bearer_auth(&key)).expect(201);
    let [writer, leaver, operator] = [&key, &key, ADMIN_KEY].map(|key| cookie(&sign_in(&app, key)));
    let statuses = |app: &App| [&writer, &leaver, &operator].map(|cookie| status(app, Method::GET, "/app", cookie));
    status(&app, Method::POST, "/app/sign-out", &leaver);
    assert_eq!(statuses(&other), [200, 303, 200]);
    app.delete("/keys/write").expect(204);
    assert_eq!(
        (statuses(&other), status(&other, Method::GET, link["path"].as_str().unwrap(), "")),
        ([303, 303, 200], 401)
    );
    let rekeyed = App::start_with(&home, |command| command.env("EFFORTCAST_ADMIN_KEY", "another-admin-key-for-tests"));
    assert_eq!(statuses(&rekeyed), [303; 3]);
}

#[test]
fn a_link_works_once_and_leads_only_to_our_own_pages() {
    let app = App::start();
    let link = || app.post("/sign-in-links", json!({})).expect(201)["path"].as_str().unwrap().to_owned();
    let follow = |path: &str| Reply::to(app.bare(Method::GET, path));
    let first = link();
    let token = format!("effortcast_session={}", first.split('=').next_back().unwrap());
    assert_eq!(status(&app, Method::GET, "/app", &token), 303, "a link is not a session");
    let entered = follow(&format!("{first}&next=/app/upload"));
    assert_eq!(
        (header(&entered, "location"), status(&app, Method::GET, "/app", &cookie(&entered))),
        ("/app/upload".into(), 200)
    );
    assert_eq!(follow(&first).status, 401);
    for elsewhere in ["//example.com", "https://example.com/app/", "/app/%0d%0aSet-Cookie:x"] {
        assert_eq!(header(&follow(&format!("{}&next={elsewhere}", link())), "location"), "/app");
    }
}

#[test]
fn a_session_whose_key_has_vanished_is_nobodys() {
    let app = App::start_in(&Home::on(None));
    let key = app.key("read");
    let session = cookie(&sign_in(&app, &key));
    let link = Reply::to(app.bare(Method::POST, "/sign-in-links").bearer_auth(&key)).expect(201)["path"].take();
    assert_eq!(status(&app, Method::GET, "/app", &session), 200);
    app.home.query("PRAGMA foreign_keys = OFF; DELETE FROM api_keys");
    assert_eq!(status(&app, Method::GET, "/app", &session), 303);
    assert_eq!(cookie(&Reply::to(app.bare(Method::GET, link.as_str().unwrap()))), "");
}
