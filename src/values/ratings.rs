//! Words that have an order.

use std::collections::HashSet;

use crate::history::fold;

/// A shorter spelling is an abbreviation.
const WHOLE_WORD: usize = 6;

/// Each level of a scale, from the lowest: its name, then its other spellings.
const SCALES: [&[&[&str]]; 3] = [
    &[
        &["very low", "vl", "vlow", "lowest"],
        &["low", "l", "lo"],
        &["nominal", "n", "nom", "normal", "medium", "m", "med", "mid", "moderate", "average", "avg"],
        &["high", "h", "hi"],
        &["very high", "vh", "vhigh", "highest"],
        &["extra high", "xh", "eh", "xhigh", "extremely high"],
    ],
    &[
        &["XXS", "2xs"],
        &["XS", "extra small", "x small", "very small", "tiny"],
        &["S", "small"],
        &["M", "medium", "med"],
        &["L", "large", "big"],
        &["XL", "extra large", "x large", "very large"],
        &["XXL", "2xl", "xx large", "huge"],
        &["XXXL", "3xl"],
    ],
    &[
        &["very easy", "very simple", "trivial"],
        &["easy", "simple"],
        &["average", "medium", "moderate", "normal"],
        &["hard", "complex", "difficult"],
        &["very hard", "very complex", "very difficult"],
    ],
];

/// The levels of the scale that has all of these words, if there is just one such scale. Each is called as
/// the words call it, unless they abbreviate.
pub fn levels_of<'a>(words: impl Iterator<Item = &'a str> + Clone) -> Option<Vec<String>> {
    let mut fitting = SCALES.iter().filter(|scale| words.clone().all(|word| place(scale, word).is_some()));
    let only = fitting.next().filter(|_| fitting.next().is_none())?;
    let used: HashSet<_> = words.map(fold).collect();
    let name = |spellings: &&[&'static str]| {
        *spellings.iter().find(|word| word.len() >= WHOLE_WORD && used.contains(**word)).unwrap_or(&spellings[0])
    };
    Some(only.iter().map(name).map(String::from).collect())
}

/// A word's place among those levels, from 1.
pub fn rank(levels: &[String], word: &str) -> Option<f64> {
    let scale = SCALES.iter().find(|scale| levels.first().is_some_and(|lowest| scale[0].contains(&lowest.as_str())))?;
    place(scale, word).map(|place| (place + 1) as f64)
}

fn place(scale: &[&[&str]], word: &str) -> Option<usize> {
    let word = fold(word).replace(['_', '-', ' '], "");
    let spells = |spelling: &&str| {
        spelling.bytes().filter(|byte| *byte != b' ').map(|byte| byte.to_ascii_lowercase()).eq(word.bytes())
    };
    scale.iter().position(|spellings| spellings.iter().any(spells))
}
