//! The column that says which rows are finished: in words, by yes and no, or by a date that open work lacks.

use super::columns::Name;
use super::table::Table;
use super::trackers::{Standing, Vocabulary, is_plainly_open};
use super::values::dates;
use crate::history::fold;

const YES: [&str; 8] = ["yes", "y", "true", "1", "x", "✓", "✔", "ja"];
const NO: [&str; 5] = ["no", "n", "false", "0", "nein"];

fn is_among(words: &[&str], cell: &str) -> bool {
    words.contains(&&*fold(cell))
}

fn is_yes_or_no(cell: &str) -> bool {
    is_among(&YES, cell) || is_among(&NO, cell)
}

fn is_date(cell: &str) -> bool {
    dates::is_recent_serial(cell) || dates::is_date(cell)
}

fn mostly(cells: &[&str], is: impl Fn(&str) -> bool) -> bool {
    2 * cells.iter().filter(|cell| is(cell)).count() > cells.len()
}

fn says_open(table: &Table, place: usize, words: Vocabulary) -> bool {
    table.filled(place).any(|cell| words.meaning(cell) == Some(Standing::Open))
}

/// Whether a column marks only its finished rows, so that the others are open.
pub fn holds_marks(table: &Table, place: usize, words: Vocabulary) -> bool {
    match table.sample(place).as_slice() {
        [] => Name::of(&table.names[place]).is_finish(),
        cells => mostly(cells, is_yes_or_no) || mostly(cells, is_date) && !says_open(table, place, words),
    }
}

pub fn is_mark(cell: &str) -> bool {
    is_among(&YES, cell) || is_date(cell)
}

/// In a plain table. Its name is not enough, since `Status` may hold `New` and `Existing`. Of rivals, the plainest name wins.
pub fn evident(table: &Table, words: Vocabulary) -> Option<usize> {
    let names: Vec<_> = table.names.iter().map(|name| Name::of(name)).collect();
    let find = |fits: &dyn Fn(&Name, usize) -> bool| {
        (0..names.len()).filter(|&place| fits(&names[place], place)).min_by_key(|&place| table.names[place].len())
    };
    let is_finished = |cell: &str| words.meaning(cell) == Some(Standing::Finished);
    let has_own_words = |place| {
        words.dialect.own_words().next().is_some() && table.filled(place).any(|cell| words.asked(cell).is_some())
    };
    let has_open_work = |place| table.filled(place).any(is_plainly_open);
    let is_running_total = names.iter().any(Name::is_effort_so_far);
    find(&|name, place| name.is_status() && (table.filled(place).any(is_finished) || has_open_work(place)))
        .or_else(|| {
            find(&|name, place| name.is_stage() && (mostly(&table.sample(place), is_finished) || has_open_work(place)))
        })
        .or_else(|| find(&|_, place| has_own_words(place)))
        .or_else(|| {
            find(&|name, place| {
                name.is_done_flag()
                    && table.filled(place).any(|cell| is_among(&YES, cell))
                    && table.filled(place).all(is_yes_or_no)
            })
        })
        .or_else(|| {
            find(&|name, place| {
                name.is_finish()
                    && mostly(&table.sample(place), is_date)
                    && (is_running_total || says_open(table, place, words))
            })
        })
}

/// Of a column that was not taken as the status, a word that suggests that it is.
pub fn telling_word<'a>(cells: &[&'a str], words: Vocabulary) -> Option<&'a str> {
    let has_finished_work = cells.iter().any(|cell| words.meaning(cell) == Some(Standing::Finished));
    cells.iter().copied().find(|cell| has_finished_work && is_plainly_open(cell))
}
