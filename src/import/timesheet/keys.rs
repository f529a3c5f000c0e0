//! Issues' keys, wherever in a text they stand: `PAY-12`, or the `12` of `#12`.

use rustc_hash::{FxHashMap, FxHashSet};

/// A project with this many keys in a column is a real one. Beside it, a lone `UTF-8` is no key.
const MANY: usize = 5;

/// For each project that a column names, the number of its keys.
pub struct Keys(FxHashMap<String, usize>);

impl Keys {
    pub fn among<'a>(cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut counts = FxHashMap::default();
        for (project, _) in cells.into_iter().flat_map(candidates).collect::<FxHashSet<_>>() {
            *counts.entry(project.to_uppercase()).or_default() += 1;
        }
        Self(counts)
    }

    /// Of several, it is the first whose project has many.
    pub fn find<'a>(&self, text: &'a str) -> Option<&'a str> {
        let count = |project: &str| self.0.get(&project.to_uppercase()).copied().unwrap_or(0);
        let is_stray = |project: &str| count(project) == 1 && self.0.values().any(|count| *count >= MANY);
        let usual = candidates(text).find(|(project, _)| count(project) >= MANY);
        let rare = || {
            candidates(text)
                .find(|(project, key)| *key == text || !project.contains(char::is_lowercase) && !is_stray(project))
        };
        usual.or_else(rare).map(|(_, key)| key)
    }
}

/// Pairs of a project and a key: `PAY` and `PAY-12`, or no project and `12`.
fn candidates(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_project = |text: &str| text.starts_with(|mark: char| mark.is_ascii_alphabetic()) && text.len() > 1;
    text.split(|mark: char| !mark.is_ascii_alphanumeric() && !matches!(mark, '-' | '#')).filter_map(move |word| {
        let numbered = word.rsplit_once('#').filter(|(_, number)| is_number(number)).map(|(_, number)| ("", number));
        let keyed = || word.split_once('-').filter(|(project, number)| is_project(project) && is_number(number));
        numbered.or_else(|| keyed().map(|(project, _)| (project, word)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_wherever_it_stands() {
        let keys = Keys::among(["PAY-1 PAY-2 PAY-3 PAY-4 PAY-12", "UTF-8"]);
        for text in ["PAY-12", "[PAY-12] Refunds", "UTF-8 in PAY-12_fixes", "https://example.com/browse/PAY-12"] {
            assert_eq!(keys.find(text), Some("PAY-12"), "{text}");
        }
        assert_eq!([keys.find("Bug #500: refunds"), keys.find("fix pay-7")], [Some("500"), Some("pay-7")]);
        for text in ["follow-up", "In phase-2", "2026-03-04", "C# port", "PAY-12-A", "Use UTF-8"] {
            assert_eq!(keys.find(text), None, "{text}");
        }
    }
}
