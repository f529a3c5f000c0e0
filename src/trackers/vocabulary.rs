//! What the words of a status, a resolution or a label say about an item.

use crate::history::fold;
use crate::language::{WORDS, letters};

/// What a spreadsheet's filter calls an empty cell.
pub const BLANK: &str = "(blank)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Finished,
    Open,
    /// With the tracker's word for it.
    Dropped(String),
    /// Finished, with all its time on its children.
    OnChildren,
    /// Finished, with a time that is just the sum of its children's.
    RollUp,
}

#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    /// The user's own words, which come before ours.
    pub done: &'a [String],
    pub open: &'a [String],
    pub dropped: &'a [String],
    pub resolved_is_finished: bool,
}

/// Unlike `New` or `Active`, such a word is said of nothing but unfinished work.
pub fn is_plainly_open(status: &str) -> bool {
    WORDS.status.plainly_open.has(&letters(status))
}

/// Whether a status says that work has begun.
pub fn has_begun(status: &str) -> bool {
    let words = &WORDS.status;
    [&words.under_way, &words.resolved, &words.finished].iter().any(|words| words.has(&letters(status)))
}

impl Vocabulary<'_> {
    pub fn has_own_words(self) -> bool {
        self.done.len() + self.open.len() + self.dropped.len() > 0
    }

    /// What the user has said that a word means.
    pub fn asked(self, word: &str) -> Option<Standing> {
        let is_among = |names: &[String]| names.iter().any(|name| fold(name) == fold(word));
        is_among(self.done)
            .then_some(Standing::Finished)
            .or_else(|| is_among(self.open).then_some(Standing::Open))
            .or_else(|| is_among(self.dropped).then(|| Standing::Dropped(fold(word).into())))
    }

    /// Of `Closed - Cancelled` or `Done (duplicate)`, the last part that means anything.
    pub fn meaning(self, status: &str) -> Option<Standing> {
        let in_parts =
            || status.rsplit([':', '(', ')']).flat_map(|part| part.rsplit(" - ")).map(|part| self.of_one(part));
        self.of_one(status).or_else(|| in_parts().flatten().next().filter(|_| in_parts().flatten().count() > 1))
    }

    fn of_one(self, word: &str) -> Option<Standing> {
        let words = &WORDS.status;
        self.asked(word).or_else(|| match letters(word).as_str() {
            key if words.finished.has(key) || words.resolved.has(key) && self.resolved_is_finished => {
                Some(Standing::Finished)
            }
            key if [&words.resolved, &words.open, &words.under_way].iter().any(|words| words.has(key))
                || words.open_prefixes.iter().any(|prefix| key.starts_with(prefix)) =>
            {
                Some(Standing::Open)
            }
            key if words.dropped.has(key) => {
                Some(Standing::Dropped(fold(word.trim_end_matches(|mark: char| !mark.is_alphabetic())).into()))
            }
            _ => None,
        })
    }
}
