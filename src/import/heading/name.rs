//! A column's name as English words, and the ways to compare those with a list.

use std::sync::LazyLock;

use crate::history::TimeUnit;
use crate::language::{ColumnWords, WORDS, Words, in_english, split_words};

pub(super) static COLUMN: LazyLock<&ColumnWords> = LazyLock::new(|| &WORDS.column);

pub struct Name {
    /// In lower case.
    pub(super) words: Vec<String>,
    is_translated: bool,
}

impl Name {
    pub fn of(name: &str) -> Self {
        let words = split_words(name);
        let english = in_english(&words);
        let is_translated = english.is_some();
        let spelled_out = |word: &String| match word.as_str() {
            "/" => vec!["per".into()],
            "#" | "%" => vec![word.clone()],
            sign if !sign.contains(char::is_alphanumeric) => vec!["money".into()],
            word => parts(word),
        };
        Self { words: english.unwrap_or(words).iter().flat_map(spelled_out).collect(), is_translated }
    }

    pub(super) fn has(&self, words: &Words) -> bool {
        has(&self.words, words)
    }

    pub(super) fn has_any(&self, lists: &[&Words]) -> bool {
        lists.iter().any(|words| self.has(words))
    }

    /// Whether its main noun is one of these. That comes last in `Project name`, and first in `Nom du projet`.
    pub(super) fn is_a(&self, words: &Words) -> bool {
        let first = self.words.first().filter(|_| self.is_translated);
        self.words.last().into_iter().chain(first).any(|word| words.has(word))
    }

    pub(super) fn is_just(&self, words: &Words) -> bool {
        self.words.len() == 1 && self.has(words)
    }

    /// Whether it is made of these words, units and filler alone.
    pub(super) fn is_only(&self, lists: &[&Words]) -> bool {
        self.is_made_of(&[&[&COLUMN.filler, &COLUMN.people, &COLUMN.effort], lists].concat(), true)
    }

    pub(super) fn is_made_of(&self, lists: &[&Words], or_units: bool) -> bool {
        let entries = || lists.iter().flat_map(|words| words.iter()).flat_map(|entry| entry.split(' '));
        let is_listed = |word: &String| entries().any(|own| own == word) || or_units && TimeUnit::named(word).is_some();
        !self.words.is_empty() && self.words.iter().all(is_listed)
    }

    /// The same name, less these words.
    pub(super) fn without(&self, words: &Words) -> Self {
        Self { words: self.words.iter().filter(|word| !words.has(word)).cloned().collect(), ..*self }
    }
}

/// Whether one of the words, or two side by side, is in the list.
pub(super) fn has(words: &[String], list: &Words) -> bool {
    words.iter().any(|word| list.has(word)) || words.windows(2).any(|pair| list.has(&pair.join(" ")))
}

fn parts(word: &str) -> Vec<String> {
    let split = COLUMN.stems.iter().filter(|_| !COLUMN.stems.has(word)).find_map(|stem| {
        let at_start = word.strip_prefix(stem).filter(|rest| rest.len() >= 2).map(|rest| (stem, rest));
        at_start.or_else(|| word.strip_suffix(stem).filter(|rest| rest.len() >= 3).map(|rest| (rest, stem)))
    });
    split.map_or_else(|| vec![word.to_owned()], |(first, second)| [parts(first), parts(second)].concat())
}
