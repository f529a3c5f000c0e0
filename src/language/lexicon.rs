//! The lists of words that the rules go by.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use toml::{Table, Value};

use super::files::{LANGUAGES, joined};
use super::letters;

/// Those of all languages together.
pub static WORDS: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lists = LANGUAGES.iter().map(|language| language.lists.clone()).fold(Table::new(), joined);
    let statuses = lists.get_mut("status").and_then(Value::as_table_mut).into_iter().flatten();
    for status in statuses.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        *status = letters(status.as_str().unwrap_or_default()).into();
    }
    lists.try_into().expect("a language file has only the lists of en.toml")
});

#[derive(Debug, Deserialize)]
pub struct Words(IndexSet<String>);

impl Words {
    /// The word must be in lower case.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lexicon {
    pub status: StatusWords,
    pub cell: CellWords,
    pub unit: UnitWords,
    pub column: ColumnWords,
    /// The signs and names of each currency.
    pub currency: IndexMap<String, Words>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusWords {
    pub finished: Words,
    pub resolved: Words,
    pub open: Words,
    pub open_prefixes: Words,
    pub under_way: Words,
    pub dropped: Words,
    pub plainly_open: Words,
    pub unresolved: Words,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CellWords {
    pub yes: Words,
    pub no: Words,
    pub kind_of_work: Words,
    pub total: Words,
    pub total_filler: Words,
    pub average: Words,
    pub section_average: Words,
    pub in_dates: Words,
    pub thousands: Words,
    pub ten_thousands: Words,
    pub millions: Words,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitWords {
    pub seconds: Words,
    pub minutes: Words,
    pub hours: Words,
    pub days: Words,
    pub weeks: Words,
    pub months: Words,
    pub singular: Words,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnWords {
    pub stems: Words,
    pub filler: Words,
    pub per: Words,
    pub work: Words,
    pub people: Words,
    pub effort: Words,
    pub not_an_amount: Words,
    pub done: Words,
    pub work_done: Words,
    pub billing: Words,
    pub money: Words,
    pub spend: Words,
    pub duration: Words,
    pub of_duration: Words,
    pub last: Words,
    pub currency: Words,
    pub unit: Words,
    pub progress: Words,
    pub percent: Words,
    pub actual: Words,
    pub real: Words,
    pub so_far: Words,
    pub used: Words,
    pub left: Words,
    pub of_left: Words,
    pub plan: Words,
    pub deadline: Words,
    pub first: Words,
    pub low: Words,
    pub likely: Words,
    pub high: Words,
    pub of_point: Words,
    pub against_plan: Words,
    pub size: Words,
    pub of_size: Words,
    pub one_of_size: Words,
    pub points: Words,
    pub of_points: Words,
    pub story_points: Words,
    pub status: Words,
    pub state: Words,
    pub stage: Words,
    pub rating: Words,
    pub of_status: Words,
    pub open_flag: Words,
    pub done_flag: Words,
    pub dropped_flag: Words,
    pub sprint: Words,
    pub epic: Words,
    pub of_group: Words,
    pub release: Words,
    pub version: Words,
    pub of_version: Words,
    pub rate: Words,
    pub cost: Words,
    pub price: Words,
    pub hindsight: Words,
    pub not_hindsight: Words,
    pub late_count: Words,
    pub lateness: Words,
    pub faults: Words,
    pub known_faults: Words,
    pub afterwards: Words,
    pub after: Words,
    pub delivery: Words,
    pub key: Words,
    pub row: Words,
    pub numbering: Words,
    pub code: Words,
    pub category_code: Words,
    pub index: Words,
    pub unnamed: Words,
    pub name: Words,
    pub title: Words,
    pub prose: Words,
    pub date: Words,
    pub at: Words,
    pub created: Words,
    pub started: Words,
    pub finish: Words,
    pub day: Words,
    pub worked_on: Words,
    pub of_day: Words,
    pub period: Words,
    pub clock_in: Words,
    pub clock_out: Words,
    pub clock: Words,
    pub pause: Words,
    pub not_billable: Words,
    pub link: Words,
    pub length: Words,
    pub of_length: Words,
    pub person: Words,
    pub assignee: Words,
    pub part_of_name: Words,
    pub task: Words,
    pub summary: Words,
    pub project: Words,
    pub client: Words,
    pub of_name: Words,
    pub note: Words,
    pub of_entry: Words,
}
