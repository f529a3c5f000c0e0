//! The names of months and weekdays, from the locale that each language file names.

use std::sync::LazyLock;

use pure_rust_locales::{Locale, locale_match};
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::LANGUAGES;
use super::normal_forms::{letters, unaccented};

/// Programs cut a name short in different places: `Sep`, `Sept`.
const MIN_ABBREVIATION: usize = 3;

/// An abbreviation that fits two months, as the French `jui` does, has none.
static MONTHS: LazyLock<FxHashMap<String, Option<u32>>> = LazyLock::new(|| {
    let mut months = FxHashMap::default();
    let listed = locales().flat_map(|locale| {
        let usual = [locale_match!(locale => LC_TIME::MON), locale_match!(locale => LC_TIME::ABMON)];
        usual
            .into_iter()
            .chain(locale_match!(locale => LC_TIME::ALT_MON))
            .flat_map(|names| names.iter().copied().zip(1..))
    });
    let own = LANGUAGES.iter().flat_map(|language| &language.months).map(|(name, month)| (name.as_str(), *month));
    for (name, month) in listed.chain(own).filter(|(name, _)| !name.contains(|mark: char| mark.is_ascii_digit())) {
        let name = letters(name);
        for end in name.char_indices().skip(MIN_ABBREVIATION).map(|(end, _)| end).chain([name.len()]) {
            let known = months.entry(name[..end].to_owned()).or_insert(Some(month));
            *known = known.filter(|known| *known == month);
        }
    }
    months
});

static WEEKDAYS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let names = |locale| [locale_match!(locale => LC_TIME::DAY), locale_match!(locale => LC_TIME::ABDAY)];
    locales().flat_map(names).flatten().map(|name| letters(name)).collect()
});

fn locales() -> impl Iterator<Item = Locale> {
    LANGUAGES.iter().map(|language| Locale::try_from(&*language.locale).expect("a language file names a known locale"))
}

/// From 1, by its name, whole or short.
pub fn month(word: &str) -> Option<u32> {
    *MONTHS.get(&unaccented(word))?
}

pub fn is_weekday(word: &str) -> bool {
    WEEKDAYS.contains(&unaccented(word))
}
