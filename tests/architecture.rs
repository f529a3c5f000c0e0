//! Imports run one way, and each folder keeps to its job.

use std::fs;
use std::path::{Path, PathBuf};

const SQL: &[&str] = &["sqlx::", "apalis::"];
const HTTP: &[&str] = &["axum", "reqwest"];
const EFFECTS: &[&str] = &["std::fs", "std::net", "std::env", "tokio", "async "];

/// From the top down, each with what it may not mention.
const LAYERS: [(&str, &[&[&str]]); 12] = [
    ("cli", &[SQL]),
    ("web", &[SQL]),
    ("api", &[SQL]),
    ("service", &[SQL, HTTP]),
    ("store", &[HTTP, &["crate::stats"]]),
    ("trackers", &[SQL, &["axum"]]),
    ("present", &[SQL, HTTP, EFFECTS]),
    ("evaluation", &[SQL, HTTP, EFFECTS]),
    ("methods", &[SQL, HTTP, EFFECTS]),
    ("import", &[SQL, HTTP, EFFECTS]),
    ("history", &[SQL, HTTP, EFFECTS]),
    ("stats", &[SQL, HTTP, EFFECTS]),
];

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(&path).flat_map(files).collect() } else { vec![path] }
}

#[test]
fn each_folder_imports_only_from_below() {
    for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).filter(|path| path.is_dir()) {
        let rank = LAYERS.iter().position(|(name, _)| folder.ends_with(name)).expect("every folder is in the list");
        let above = LAYERS[..rank].iter().map(|(name, _)| *name);
        for file in files(folder) {
            let source = fs::read_to_string(&file).unwrap();
            for path in source.split("crate::").skip(1) {
                let end = if path.starts_with('{') { path.find('}') } else { path.find([':', ';']) };
                let mut modules = path[..end.unwrap()].split(|mark: char| !mark.is_alphabetic());
                assert!(!modules.any(|module| above.clone().any(|name| name == module)), "{file:?} imports from above");
            }
            for banned in LAYERS[rank].1.concat() {
                assert!(!source.contains(banned), "{file:?} mentions {banned}");
            }
        }
    }
}
