//! Money as the unit of a history.

use crate::language::{WORDS, split_words};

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
    let scales = [(&WORDS.cell.thousands, "thousand "), (&WORDS.cell.millions, "million ")];
    let scale = scales.into_iter().find(|(list, _)| words.iter().any(|word| list.has(word)));
    Some(format!("{}{currency}", scale.map_or("", |(_, scale)| scale)))
}

/// Whether a history's unit is one of money.
pub fn is_money(unit: Option<&str>) -> bool {
    unit.and_then(in_heading).is_some()
}
