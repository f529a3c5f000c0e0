//! Puts the words of a heading into English, so that one set of rules serves every language.

use std::cmp::Reverse;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{LANGUAGES, Language};
use super::split_words;

/// Longer text is a title or prose.
const MAX_WORDS: usize = 24;
const MAX_WORD_BYTES: usize = 64;
/// Of one entry. Each character of Japanese counts as a word.
const MAX_PHRASE: usize = 10;
const MAX_ENDING: usize = 4;
/// Shorter parts turn up inside unrelated words.
const MIN_PART: usize = 3;
const PREPOSITIONS: [&str; 4] = ["of", "in", "on", "per"];

static GLOSSARIES: LazyLock<Vec<Glossary>> = LazyLock::new(|| LANGUAGES.iter().map(Glossary::of).collect());

/// Those that the rules for headings know.
static ENGLISH: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let english = LANGUAGES.iter().filter(|language| language.locale.starts_with("en"));
    let tables = english.flat_map(|language| ["column", "unit"].map(|name| language.lists[name].as_table()));
    let lists = tables.flatten().flat_map(|table| table.values()).filter_map(|list| list.as_array());
    lists.flatten().filter_map(|entry| entry.as_str()).flat_map(|entry| entry.split(' ')).collect()
});

/// Translates by the one language that knows most of the words, and knows them in the longest phrases. Gives none if no language knows more than English does.
pub fn in_english(words: &[String]) -> Option<Vec<String>> {
    let known: usize = words.iter().filter(|word| ENGLISH.contains(word.as_str())).map(String::len).sum();
    if known == words.iter().map(String::len).sum::<usize>() || words.len() > MAX_WORDS {
        return None;
    }
    let best = GLOSSARIES
        .iter()
        .map(|glossary| glossary.translate(words))
        .filter(|translation| translation.has_own_word)
        .max_by_key(|translation| (translation.known, Reverse(translation.words.len())))?;
    (best.known > known).then(|| best.words.into_iter().flat_map(|words| words.split(' ')).map(String::from).collect())
}

/// One language's entries, with no spaces, and the English for each.
#[derive(Default)]
struct Glossary {
    whole: FxHashMap<String, &'static str>,
    /// These take an ending.
    stems: FxHashMap<String, &'static str>,
}

#[derive(Default)]
struct Translation<'a> {
    words: Vec<&'a str>,
    /// The length of the words that were understood.
    known: usize,
    /// Whether more than a preposition was translated. `Actual des` is not French.
    has_own_word: bool,
}

impl Glossary {
    fn of(language: &'static Language) -> Self {
        let mut glossary = Self::default();
        for (english, translations) in &language.words {
            for entry in translations {
                let entries = if entry.ends_with('*') { &mut glossary.stems } else { &mut glossary.whole };
                // Where a keyboard has no umlauts, German is typed with an e.
                for spelling in [entry, &entry.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue")] {
                    entries.entry(split_words(spelling).concat().replace('/', "")).or_insert(english);
                }
            }
        }
        glossary
    }

    fn translate<'a>(&self, mut words: &'a [String]) -> Translation<'a> {
        let mut translation = Translation::default();
        while let Some(first) = words.first() {
            let phrase = self.longest_phrase(words).map(|(count, english)| (count, vec![english]));
            let found = phrase.or_else(|| Some((1, self.compound(first)?)));
            translation.has_own_word |=
                found.iter().flat_map(|(_, english)| english).any(|word| !PREPOSITIONS.contains(word));
            let is_known = found.is_some() || ENGLISH.contains(first.as_str());
            let (count, english) = found.unwrap_or((1, vec![first]));
            translation.known += usize::from(is_known) * words[..count].iter().map(String::len).sum::<usize>();
            translation.words.extend(english);
            words = &words[count..];
        }
        translation
    }

    /// Among the first words, with how many it takes. A slash inside a phrase, as in `j/h`, is only punctuation.
    fn longest_phrase(&self, words: &[String]) -> Option<(usize, &'static str)> {
        let mut text = String::new();
        let parts = words.iter().zip(1..=MAX_PHRASE).take_while(|_| words[0] != "/").filter(|(word, _)| *word != "/");
        let phrases = parts.filter_map(|(word, count)| {
            text.push_str(word);
            Some((count, self.entry(&text, MAX_ENDING.min(word.chars().count() - 1))?))
        });
        phrases.last()
    }

    fn entry(&self, text: &str, longest_ending: usize) -> Option<&'static str> {
        let ends = std::iter::once(text.len()).chain(text.char_indices().rev().map(|(end, _)| end));
        let by_stem = || ends.take(longest_ending + 1).find_map(|end| self.stems.get(&text[..end]));
        self.whole.get(text).or_else(by_stem).copied()
    }

    /// `Istaufwand` or `Aufwandsschätzung`. Every part must be known.
    fn compound(&self, word: &str) -> Option<Vec<&'static str>> {
        let splits = word.char_indices().skip(MIN_PART).filter(|_| word.len() <= MAX_WORD_BYTES);
        let splits: Vec<_> = splits.map(|(place, _)| word.split_at(place)).collect();
        splits.into_iter().rev().filter(|(_, rest)| rest.chars().count() >= MIN_PART).find_map(|(first, rest)| {
            let first = self.part(first, 0).or_else(|| self.part(first.strip_suffix('s')?, 0))?;
            let rest = self.part(rest, MAX_ENDING).map(|last| vec![last]).or_else(|| self.compound(rest))?;
            Some([vec![first], rest].concat())
        })
    }

    /// A word that is spelled as in English, such as `plan`, is in no list of translations.
    fn part(&self, text: &str, longest_ending: usize) -> Option<&'static str> {
        let borrowed = || ENGLISH.get(text).copied().filter(|word| word.len() > MIN_PART);
        self.entry(text, longest_ending).or_else(borrowed)
    }
}
