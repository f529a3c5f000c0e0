//! The language files, as they are built in.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Table, Value};

/// The text of each file, from `build.rs`.
const FILES: &[&str] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

pub(super) static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| FILES.iter().map(|file| read(file)).collect());

#[derive(Deserialize)]
pub(super) struct Language {
    pub locale: String,
    /// The translations of each English heading of a tracker's export.
    #[serde(default)]
    pub headings: IndexMap<String, Vec<String>>,
    /// The translations of each English word.
    #[serde(default)]
    pub words: IndexMap<String, Vec<String>>,
    /// Short names that the locale lacks.
    #[serde(default)]
    pub months: IndexMap<String, u32>,
    #[serde(flatten)]
    pub lists: Table,
}

/// Words that are marked as unconfirmed are used like the rest.
fn read(file: &str) -> Language {
    let mut confirmed: Table = file.parse().expect("a language file is TOML");
    let unconfirmed = confirmed.remove("unconfirmed").and_then(|table| table.try_into().ok()).unwrap_or_default();
    joined(confirmed, unconfirmed).try_into().expect("a language file has the tables that en.toml describes")
}

pub(super) fn joined(mut all: Table, more: Table) -> Table {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::WORDS;

    #[test]
    fn listed_words_are_in_lower_case() {
        let groups = LANGUAGES.iter().flat_map(|language| language.lists.values());
        let lists = groups.flat_map(|group| group.as_table().unwrap().values());
        for word in lists.flat_map(|list| list.as_array().unwrap()).map(|word| word.as_str().unwrap()) {
            assert_eq!(word, word.to_lowercase());
        }
    }

    #[test]
    fn no_status_means_two_things_in_two_languages() {
        let status = &WORDS.status;
        let meanings =
            [vec![&status.finished, &status.resolved], vec![&status.open, &status.under_way], vec![&status.dropped]];
        for word in meanings.iter().flatten().flat_map(|words| words.iter()) {
            assert_eq!(meanings.iter().filter(|lists| lists.iter().any(|words| words.has(word))).count(), 1, "{word}");
        }
    }
}
