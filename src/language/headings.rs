//! The English headings of trackers' exports, by their translations.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::files::LANGUAGES;
use super::split_words;

const CUSTOM_FIELD: &str = "Custom field";

static ENGLISH: LazyLock<FxHashMap<String, Vec<&str>>> = LazyLock::new(|| {
    let mut english = FxHashMap::<_, Vec<_>>::default();
    for (heading, translations) in LANGUAGES.iter().flat_map(|language| &language.headings) {
        for translation in translations {
            english.entry(split_words(translation).concat()).or_default().push(heading.as_str());
        }
    }
    english
});

fn listed(heading: &str) -> &'static [&'static str] {
    ENGLISH.get(&split_words(heading).concat()).map_or(&[], Vec::as_slice)
}

/// What a heading may be a translation of. Jira builds some from others: `Σ Time Spent`, `Custom field (Story Points)`.
pub fn english_headings(heading: &str) -> Vec<String> {
    if let Some(summed) = heading.strip_prefix(['Σ', 'σ', '∑']) {
        // Portuguese puts a preposition first: `Σ de Tempo Gasto`.
        let shorter = summed.trim_start().split_once(' ').map_or(&[][..], |(_, rest)| listed(rest));
        return listed(summed).iter().chain(shorter).map(|english| format!("Σ {english}")).collect();
    }
    match heading.trim_end_matches([')', '）']).split_once(['(', '（']) {
        Some((kind, field)) if listed(kind).contains(&CUSTOM_FIELD) => {
            listed(field).iter().chain([&field.trim()]).map(|field| format!("{CUSTOM_FIELD} ({field})")).collect()
        }
        _ => listed(heading).iter().map(|english| (*english).to_owned()).collect(),
    }
}
