//! The values of a history's cells.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize};
use serde_untagged::UntaggedEnumVisitor;
use unicode_normalization::UnicodeNormalization;

/// One cell. A date is a number: days since 1970-01-01.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Number(f64),
    Text(Box<str>),
    Labels(Box<[Box<str>]>),
    #[default]
    Missing,
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// A category's one value, or each label of a set.
    pub fn texts(&self) -> &[Box<str>] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::Labels(labels) => labels,
            Self::Number(_) | Self::Missing => &[],
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing)
    }
}

/// The derived form would try each variant in turn, and word an error for each that fails.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(cell: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .f64(|number| Ok(Self::Number(number)))
            .i64(|number| Ok(Self::Number(number as f64)))
            .u64(|number| Ok(Self::Number(number as f64)))
            .string(|text| Ok(Self::Text(text.into())))
            .seq(|labels| labels.deserialize().map(Self::Labels))
            .unit(|| Ok(Self::Missing))
            .deserialize(cell)
    }
}

/// The form in which names and categories are compared: letter case and stray spaces do not count,
/// nor does the `.0` that some programs write after a whole number, a full stop after a word, or which
/// of Unicode's ways to write a letter was used.
pub fn fold(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    let text = text.strip_suffix(".0").filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(text);
    let text = text.strip_suffix('.').filter(|word| word.ends_with(char::is_alphabetic)).unwrap_or(text);
    if text.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase()) {
        return text.into();
    }
    if text.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') && !text.contains("  ") {
        return text.to_ascii_lowercase().into();
    }
    let text: String = text.nfkc().map(|mark| if mark == '’' { '\'' } else { mark }).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().into()
}

/// An amount of work that was really done: positive and finite.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Effort(f64);

impl Effort {
    pub fn new(amount: f64) -> Option<Self> {
        (amount > 0.0 && amount.is_finite()).then_some(Self(amount))
    }

    pub fn get(self) -> f64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_keeps_codes_apart() {
        assert_eq!(fold("  Data\u{a0} Platform "), "data platform");
        assert_eq!(fold("Ｒe\u{301}paration."), "réparation");
        assert_eq!(fold("5.0"), "5");
        assert_eq!(fold("001"), "001");
        assert_eq!(fold("1.10"), "1.10");
        assert_eq!(fold("v2.0"), "v2.0");
    }
}
