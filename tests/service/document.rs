use reqwest::Method;
use serde_json::Value;

use crate::harness::{App, Reply};

#[test]
fn the_committed_document_is_current() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/openapi.json");
    let served = Reply::to(App::start().bare(Method::GET, "/openapi.json")).expect(200);
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(file, format!("{served:#}\n")).unwrap();
    }
    let committed: Value = serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
    assert!(committed == served, "run `UPDATE_OPENAPI=1 cargo test --test service document`");

    let text = served.to_string();
    for reference in text.split("\"$ref\":\"#").skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(served.pointer(reference).is_some(), "{reference} leads nowhere");
    }
}

#[test]
fn the_docs_page_needs_no_key_and_no_other_host() {
    let app = App::start();
    let fetch = |path: &str| Reply::to(app.bare(Method::GET, path)).expect(200).as_str().unwrap().to_owned();
    let page = fetch("/docs/");
    assert_eq!(Reply::to(app.bare(Method::GET, "/docs")).headers["location"], "/docs/");
    let files: Vec<_> = ["src=\"", "href=\""]
        .iter()
        .flat_map(|attribute| page.split(attribute).skip(1))
        .filter_map(|rest| rest.split('"').next())
        .collect();
    assert!(files.len() > 3);
    for file in files {
        assert!(!file.contains("//") && !fetch(&format!("/docs/{file}")).is_empty(), "{file}");
    }
    assert!(fetch("/docs/swagger-initializer.js").contains(r#""validatorUrl": "none""#));
}
