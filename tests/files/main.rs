//! Files as people really have them.

mod backlogs;
mod columns;
mod dates;
mod estimates;
mod languages;
mod later_timesheets;
mod properties;
mod same_history;
mod statuses;
mod timesheets;
mod tools;
mod trackers;
mod workbooks;

use effortcast::history::Role;
use effortcast::import::{self, Import, Options};
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Options, written as in a URL.
fn options(query: &str) -> Options {
    Options { dialect: serde_html_form::from_str(query).unwrap(), ..serde_html_form::from_str(query).unwrap() }
}

#[track_caller]
fn read(file: impl AsRef<[u8]>, query: &str) -> Import {
    import::read(file.as_ref(), &options(query)).unwrap()
}

#[track_caller]
fn refused(file: impl AsRef<[u8]>, query: &str, words: &str) {
    let refusal =
        import::read(file.as_ref(), &options(query)).map(|import| import.history.columns).unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal} lacks {words}");
}

#[track_caller]
fn warns(import: &Import, words: &str) {
    assert!(
        import.findings.warnings.iter().any(|warning| warning.contains(words)),
        "{:?} lacks {words}",
        import.findings.warnings
    );
}

fn with_role(import: &Import, role: Role) -> Vec<&str> {
    import.history.columns.iter().filter(|column| column.role == role).map(|column| column.name.as_str()).collect()
}

fn efforts(import: &Import) -> Vec<f64> {
    import.history.training_set().projects.iter().map(|project| project.effort.get()).collect()
}

fn reasons(import: &Import) -> Vec<(&str, usize, f64)> {
    import.findings.left_out.iter().map(|group| (group.reason.as_str(), group.rows, group.effort)).collect()
}
