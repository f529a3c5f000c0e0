//! Money as the unit of a history.

use crate::language::{WORDS, split_words};

const SCALES: [(u32, &str); 3] = [(1_000_000, "million"), (10_000, "ten thousand"), (1_000, "thousand")];

/// The currency that a sign or a word stands for.
pub fn named(word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    WORDS.currency.iter().find(|(_, words)| words.has(&word)).map(|(currency, _)| currency.as_str())
}

/// The unit that a heading gives: `EUR` for `Actual_cost_EUR`, and `thousand EUR` for `Cost (k€)`.
pub fn in_heading(heading: &str) -> Option<String> {
    let words = split_words(heading);
    // `R$` is split in two. `USD` says more than a `$` beside it.
    let pairs = words.windows(2).map(<[String]>::concat);
    let currency =
        pairs.chain(words.iter().cloned()).filter_map(|word| named(&word)).min_by_key(|own| *own == "dollars")?;
    let scale = SCALES.iter().find(|(scale, _)| *scale == self::scale(heading));
    Some(scale.map_or(currency.into(), |(_, word)| format!("{word} {currency}")))
}

/// How much of its currency a figure of 1 under this heading stands for.
pub fn scale(heading: &str) -> u32 {
    let (words, cell) = (split_words(heading), &WORDS.cell);
    let mut lists = [&cell.millions, &cell.ten_thousands, &cell.thousands].into_iter().zip(SCALES);
    lists.find(|(list, _)| words.iter().any(|word| list.has(word))).map_or(1, |(_, (scale, _))| scale)
}

/// Whether a history's unit is one of money.
pub fn is_money(unit: Option<&str>) -> bool {
    unit.and_then(in_heading).is_some()
}
