//! The column that says which rows are finished: in words, by yes and no, or by a date that open work lacks.

use super::heading::Name;
use super::table::Table;
use crate::history::fold;
use crate::language::{WORDS, Words};
use crate::trackers::{BLANK, Standing, Vocabulary, is_plainly_open};
use crate::values::dates;

/// With fewer, a column of statuses under another name is asked about.
const ENOUGH_ROWS: usize = 8;

fn is_among(words: &Words, cell: &str) -> bool {
    words.has(&fold(cell))
}

fn is_yes_or_no(cell: &str) -> bool {
    is_among(&WORDS.cell.yes, cell) || is_among(&WORDS.cell.no, cell)
}

pub fn is_date(cell: &str) -> bool {
    dates::is_recent_serial(cell) || dates::is_date(cell)
}

pub fn mostly(cells: &[&str], is: impl Fn(&str) -> bool) -> bool {
    2 * cells.iter().filter(|cell| is(cell)).count() > cells.len()
}

fn says_open(table: &Table, place: usize, words: Vocabulary) -> bool {
    table.filled(place).any(|cell| words.meaning(cell) == Some(Standing::Open))
}

pub fn is_no(cell: &str) -> bool {
    is_among(&WORDS.cell.no, cell)
}

/// Whether a column holds nothing but yes and no.
pub fn is_flag(table: &Table, place: usize) -> bool {
    table.filled(place).next().is_some() && table.filled(place).all(is_yes_or_no)
}

/// Whether a column marks some rows, by a yes or a date, and leaves the others unmarked.
pub fn holds_marks(table: &Table, place: usize, words: Vocabulary) -> bool {
    match table.sample(place).as_slice() {
        [] => Name::of(&table.names[place]).is_finish(),
        cells => mostly(cells, is_yes_or_no) || mostly(cells, is_date) && !says_open(table, place, words),
    }
}

pub fn is_mark(cell: &str) -> bool {
    is_among(&WORDS.cell.yes, cell) || is_date(cell)
}

/// In a plain table. Its name is not enough, since `Status` may hold `New` and `Existing`. Of rivals, the plainest name wins.
pub fn evident(table: &Table, words: Vocabulary) -> Option<usize> {
    let names: Vec<_> = table.names.iter().map(|name| Name::of(name)).collect();
    let find = |fits: &dyn Fn(&Name, usize) -> bool| {
        (0..names.len()).filter(|&place| fits(&names[place], place)).min_by_key(|&place| table.names[place].len())
    };
    let is_finished = |cell: &str| words.meaning(cell) == Some(Standing::Finished);
    // A word for dropped work may be a type or a label, so it does not make its column the status.
    let is_own_word = |cell: &str| matches!(words.asked(cell), Some(Standing::Finished | Standing::Open));
    let has_own_words = |place| words.has_own_words() && table.filled(place).any(is_own_word);
    let tells_rows_apart = |place: usize| {
        table.rows.iter().any(|row| fold(row.cell(place)) != fold(table.rows[0].cell(place)))
            && !table.filled(place).any(|cell| is_among(&WORDS.cell.kind_of_work, cell))
    };
    let has_open_work = |place| table.filled(place).any(is_plainly_open);
    let is_running_total = names.iter().any(Name::is_effort_so_far);
    find(&|name, place| name.is_status() && (table.filled(place).any(is_finished) || has_open_work(place)))
        .or_else(|| {
            find(&|name, place| name.is_stage() && (mostly(&table.sample(place), is_finished) || has_open_work(place)))
        })
        .or_else(|| find(&|_, place| has_own_words(place)))
        .or_else(|| {
            find(&|name, place| name.is_done_flag() && is_flag(table, place) && table.filled(place).any(is_mark))
        })
        .or_else(|| find(&|name, place| name.is_open_flag() && is_flag(table, place)))
        .or_else(|| {
            let blank_is_open = is_running_total || words.asked(BLANK) == Some(Standing::Open);
            find(&|name, place| {
                name.is_finish()
                    && mostly(&table.sample(place), is_date)
                    && (blank_is_open || says_open(table, place, words))
            })
        })
        .or_else(|| find(&|_, place| holds_statuses(&table.sample(place), words)))
        .or_else(|| find(&|name, place| name.is_surely_status() && tells_rows_apart(place)))
}

/// Whether a column is a status that says how far work has come, as against whether an entry was approved.
pub fn says_how_far(table: &Table, place: usize, words: Vocabulary) -> bool {
    let says_it = |cell: &&str| words.meaning(cell) == Some(Standing::Finished) || is_plainly_open(cell);
    Name::of(&table.names[place]).is_status() && table.sample(place).iter().any(says_it)
}

pub fn is_oddly_named(name: &str) -> bool {
    let name = Name::of(name);
    !(name.is_status() || name.is_stage() || name.is_done_flag() || name.is_open_flag() || name.is_finish())
}

/// Under any name, if every value is a status, and some are finished and some plainly are not.
fn holds_statuses(cells: &[&str], words: Vocabulary) -> bool {
    let is_unfinished =
        |cell: &&str| is_plainly_open(cell) || matches!(words.meaning(cell), Some(Standing::Dropped(_)));
    cells.len() >= ENOUGH_ROWS
        && cells.iter().all(|cell| words.meaning(cell).is_some())
        && mostly(cells, |cell| words.meaning(cell) == Some(Standing::Finished))
        && cells.iter().any(is_unfinished)
}

/// Of a column that was not taken as the status, a word that suggests that it is. `rows` counts its blanks too.
pub fn telling_word<'a>(cells: &[&'a str], rows: usize, words: Vocabulary) -> Option<&'a str> {
    let (finished, others): (Vec<&str>, Vec<&str>) =
        cells.iter().partition(|cell| words.meaning(cell) == Some(Standing::Finished));
    let is_known = |cell: &str| words.meaning(cell).is_some();
    // `Open` and `Closed` are said of source code and of tenders too.
    let is_telling = |cell: &&str| is_known(cell) && fold(cell) != "open";
    let plainly_open = others.iter().copied().find(|cell| is_plainly_open(cell));
    match (finished.first(), others.first()) {
        (Some(done), None) => (cells.len() < rows && 2 * cells.len() > rows).then_some(*done),
        (Some(_), Some(other)) if finished.len() > others.len() => {
            plainly_open.or_else(|| others.iter().any(is_telling).then_some(*other))
        }
        _ => plainly_open.filter(|_| {
            mostly(&others, is_known) || 10 * others.iter().filter(|cell| is_plainly_open(cell)).count() > cells.len()
        }),
    }
}
