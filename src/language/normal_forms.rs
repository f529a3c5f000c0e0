//! The forms in which words are compared. People leave out accents, so those do not count.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// In lower case, and with no accents.
pub(super) fn unaccented(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Unicode does not take the stroke of the Polish ł for an accent.
    let plain = text.nfkd().filter(|mark| !is_combining_mark(*mark)).flat_map(char::to_lowercase);
    plain.map(|mark| if mark == 'ł' { 'l' } else { mark }).collect()
}

/// The form in which statuses are compared: `Won't Fix` is `wontfix`.
pub fn letters(text: &str) -> String {
    let mut letters = unaccented(text);
    letters.retain(char::is_alphabetic);
    letters
}

/// Splits a heading at its spaces and punctuation, and where a capital follows a small letter. A slash, `#`, `%` and a
/// currency sign are words. So is each character of Chinese and Japanese, which are written without spaces.
pub fn split_words(text: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::new(), ' ');
    for mark in text.nfkc() {
        match mark {
            '/' | '#' | '%' | '$' | '€' | '£' | '¥' | '₽' | '₹' => spaced.extend([' ', mark, ' ']),
            _ if !mark.is_alphanumeric() => spaced.push(' '),
            '\u{3040}'..='\u{9fff}' => spaced.extend([' ', mark, ' ']),
            _ if mark.is_uppercase() && before.is_lowercase() => spaced.extend([' ', mark]),
            _ => spaced.push(mark),
        }
        before = mark;
    }
    unaccented(&spaced).split_whitespace().map(String::from).collect()
}
