//! The words that headings, statuses and cells are understood by. They are data: one file for each language, in
//! `languages/`, whose `en.toml` says what each table is for.

mod calendar;
mod files;
mod glossary;
mod headings;
mod lexicon;
mod normal_forms;

pub use calendar::{is_weekday, month};
pub use glossary::in_english;
pub use headings::english_headings;
pub use lexicon::{ColumnWords, WORDS, Words};
pub use normal_forms::{letters, split_words};
