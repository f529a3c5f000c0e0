//! The words that headings, statuses and cells are understood by. They are data: one file for each language, in
//! `languages/`, whose `en.toml` says what each list is for.

use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexSet;
use serde::Deserialize;
use toml::{Table, Value};

/// The text of each file, from `build.rs`.
const FILES: &[&str] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

/// Those of all languages together.
pub static WORDS: LazyLock<Lexicon> = LazyLock::new(|| {
    let files = FILES.iter().map(|file| file.parse().expect("a language file is TOML"));
    files.fold(Table::new(), joined).try_into().expect("a language file has only the lists of en.toml")
});

fn joined(mut all: Table, more: Table) -> Table {
    for (key, value) in more {
        let value = match (all.remove(&key), value) {
            (Some(Value::Table(known)), Value::Table(more)) => Value::Table(joined(known, more)),
            (Some(Value::Array(known)), Value::Array(more)) => Value::Array([known, more].concat()),
            (_, value) => value,
        };
        all.insert(key, value);
    }
    all
}

#[derive(Debug, Deserialize)]
pub struct Words(IndexSet<String>);

impl Words {
    /// The word must be in lower case.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lexicon {
    pub status: StatusWords,
    pub cell: CellWords,
    pub unit: UnitWords,
    pub column: ColumnWords,
    /// The translations of each English heading of a tracker's export.
    pub headings: HashMap<String, Vec<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusWords {
    pub finished: Words,
    pub resolved: Words,
    pub open: Words,
    pub open_prefixes: Words,
    pub under_way: Words,
    pub dropped: Words,
    pub plainly_open: Words,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CellWords {
    pub yes: Words,
    pub no: Words,
    pub kind_of_work: Words,
    pub total: Words,
    pub total_filler: Words,
    pub average: Words,
    pub section_average: Words,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitWords {
    pub seconds: Words,
    pub minutes: Words,
    pub hours: Words,
    pub days: Words,
    pub weeks: Words,
    pub months: Words,
    pub singular: Words,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnWords {
    pub stems: Words,
    pub filler: Words,
    pub per: Words,
    pub work: Words,
    pub people: Words,
    pub effort: Words,
    pub not_an_amount: Words,
    pub done: Words,
    pub actual: Words,
    pub real: Words,
    pub so_far: Words,
    pub used: Words,
    pub left: Words,
    pub of_left: Words,
    pub plan: Words,
    pub deadline: Words,
    pub first: Words,
    pub against_plan: Words,
    pub size: Words,
    pub of_size: Words,
    pub one_of_size: Words,
    pub points: Words,
    pub of_points: Words,
    pub story_points: Words,
    pub status: Words,
    pub state: Words,
    pub stage: Words,
    pub rating: Words,
    pub of_status: Words,
    pub open_flag: Words,
    pub done_flag: Words,
    pub dropped_flag: Words,
    pub sprint: Words,
    pub epic: Words,
    pub of_group: Words,
    pub release: Words,
    pub version: Words,
    pub of_version: Words,
    pub rate: Words,
    pub cost: Words,
    pub price: Words,
    pub hindsight: Words,
    pub not_hindsight: Words,
    pub late_count: Words,
    pub lateness: Words,
    pub faults: Words,
    pub known_faults: Words,
    pub afterwards: Words,
    pub after: Words,
    pub delivery: Words,
    pub key: Words,
    pub row: Words,
    pub numbering: Words,
    pub code: Words,
    pub category_code: Words,
    pub index: Words,
    pub unnamed: Words,
    pub name: Words,
    pub title: Words,
    pub prose: Words,
    pub date: Words,
    pub at: Words,
    pub created: Words,
    pub started: Words,
    pub finish: Words,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_read_and_its_words_are_in_lower_case() {
        assert!(WORDS.status.finished.has("done") && WORDS.status.finished.has("erledigt"));
        for mut file in FILES.iter().map(|file| file.parse::<Table>().unwrap()) {
            file.remove("headings");
            let lists = file.values().flat_map(|group| group.as_table().unwrap().values());
            for word in lists.flat_map(|list| list.as_array().unwrap()).map(|word| word.as_str().unwrap()) {
                assert_eq!(word, word.to_lowercase());
            }
        }
    }
}
