//! Reads each row as a raw item: whether its work has ended, and the words that say how.

use std::collections::{BTreeSet, HashMap};

use super::evidence::{EffortLeft, EndDates, amount};
use crate::error::{Code, Error};
use crate::history::{excerpt, fold, list};
use crate::import::findings::Findings;
use crate::import::heading::Name;
use crate::import::source::Source;
use crate::import::status::{holds_marks, is_date, is_flag, is_mark, is_no};
use crate::import::table::Row;
use crate::language::{WORDS, letters};
use crate::trackers::{BLANK, Progress, RawItem, Rules, Standing, Vocabulary};
use crate::values::{is_blank, labels, numbers};

/// How the status column says it.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Words,
    /// A yes or a date, as under `Done?`.
    MarksFinished,
    /// A yes, as under `Active?`. Where other rows say no, a blank says nothing.
    MarksOpen {
        blank_is_no: bool,
    },
}

struct Judge<'a> {
    source: &'a Source,
    words: Vocabulary<'a>,
    status: Option<usize>,
    style: Style,
    category: Option<usize>,
    resolution: Option<usize>,
    date: Option<usize>,
    /// Labels and links that can mark an item as dropped.
    marks: Vec<usize>,
    /// A yes or a date there marks it so.
    dropped_flag: Option<usize>,
    /// With what it holds for finished work: 1 or 100.
    progress: Option<(usize, f64)>,
    effort_left: Option<EffortLeft>,
    end_dates: Option<EndDates>,
    rules: Rules,
    /// Statuses that we do not know, on items of which nothing else tells.
    unsettled: BTreeSet<&'a str>,
}

impl<'a> Judge<'a> {
    fn new(source: &'a Source) -> Self {
        let (Source { table, export, .. }, words, is_plain) = (source, source.words(), !source.is_export());
        let [category, resolution, date] =
            [export.status_category, export.resolution, export.finished].map(|names| names.find(table));
        let plain_columns = || (0..table.names.len()).filter(|_| is_plain);
        let has_own_dropped_word = |&place: &usize| {
            !source.dialect.dropped.is_empty()
                && table
                    .filled(place)
                    .flat_map(labels)
                    .any(|word| matches!(words.asked(word), Some(Standing::Dropped(_))))
        };
        let effort_left = is_plain.then(|| EffortLeft::of(source)).flatten();
        let status = source.status.filter(|&place| effort_left.is_none_or(|left| left.place() != place));
        let style = match status {
            Some(place) if Name::of(&table.names[place]).is_open_flag() && is_flag(table, place) => {
                Style::MarksOpen { blank_is_no: !table.filled(place).any(is_no) }
            }
            Some(place) if holds_marks(table, place, words) => Style::MarksFinished,
            _ => Style::Words,
        };
        Self {
            source,
            words,
            status,
            style,
            category,
            resolution,
            date,
            marks: export.marks.positions(table).chain(plain_columns().filter(has_own_dropped_word)).collect(),
            dropped_flag: export.dropped.find(table).or_else(|| {
                plain_columns().find(|&place| Name::of(&table.names[place]).is_dropped_flag() && is_flag(table, place))
            }),
            progress: progress_column(source).filter(|_| is_plain || export.status.0.is_empty()),
            // A user who says that rows with no status are finished overrules it.
            effort_left: effort_left.filter(|_| status.is_some() || words.asked(BLANK) != Some(Standing::Finished)),
            end_dates: None,
            rules: Rules::default(),
            unsettled: BTreeSet::new(),
        }
    }

    fn has_status(&self) -> bool {
        self.status.or(self.category).or(self.resolution).or(self.date).is_some()
            || self.progress.is_some()
            || self.effort_left.is_some()
    }

    /// Sees how far a plain table's other columns can be trusted, and refuses one that they leave in doubt.
    fn weigh_evidence(&mut self, spent: &[Option<f64>]) -> Result<(), Error> {
        let source = self.source;
        self.end_dates = EndDates::of(source, |row| self.by_status(row));
        if matches!(self.style, Style::MarksOpen { .. })
            && self.end_dates.as_ref().is_some_and(EndDates::are_on_open_work)
        {
            // Then `Active` may be said of the product or the client, and neither column settles it.
            (self.style, self.end_dates) = (Style::Words, None);
        }
        let is_only_spare =
            |left: &EffortLeft| source.status != Some(left.place()) && left.is_only_spare(&source.table, spent);
        if let Some(left) = self.effort_left.take_if(|left| is_only_spare(left))
            && !self.has_status()
            && self.end_dates.is_none()
        {
            let name = &source.table.names[left.place()];
            return Err(Code::Ambiguous
                .because(format!(
                    "`{name}` is just the estimate less the effort, so it does not show which rows are finished"
                ))
                .in_column(name)
                .remedy("status", name, "if rows with some left are still open")
                .remedy("done", BLANK, "if all are finished"));
        }
        match &self.end_dates {
            Some(end_dates) if !self.has_status() => end_dates.question_the_undated(source, spent),
            _ => Ok(()),
        }
    }

    fn by_status(&self, row: &Row) -> Option<Standing> {
        let status = cell(row, self.status);
        let by_category = || cell(row, self.category).and_then(|category| self.words.meaning(category));
        let by_mark = || match (self.style, status.is_some_and(is_mark)) {
            (Style::Words, _) => status.is_some_and(is_date).then_some(Standing::Finished),
            (Style::MarksOpen { blank_is_no }, false) => {
                (blank_is_no || status.is_some()).then_some(Standing::Finished)
            }
            (Style::MarksFinished, true) => Some(Standing::Finished),
            _ => Some(Standing::Open),
        };
        let asked = self.status.and_then(|_| self.words.asked(status.unwrap_or(BLANK)));
        asked.or_else(by_category).or_else(|| self.words.meaning(status?)).or_else(by_mark)
    }

    fn is_complete(&self, row: &Row) -> Option<bool> {
        self.progress.and_then(|(place, whole)| Some(numbers::parse_either(row.cell(place))? >= whole))
    }

    /// Of a row whose status does not say.
    fn has_ended(&mut self, row: &'a Row, resolution: Option<&str>, has_outcome: bool) -> bool {
        // A date of closing survives a reopening, so it counts only where the status says nothing.
        if self.resolution.or(self.date).is_some() {
            let has_date = cell(row, self.date).is_some_and(|date| date.contains(char::is_numeric));
            return resolution.is_some() || has_date || self.is_complete(row) == Some(true);
        }
        let by_date = self.end_dates.as_ref().and_then(|dates| dates.has_ended(self.source, row));
        let by_effort_left = self.effort_left.and_then(|left| left.has_ended(row));
        let (status, shown) = (cell(row, self.status), self.is_complete(row).or(by_date).or(by_effort_left));
        match shown {
            _ if self.status.is_none() => {
                shown.unwrap_or(has_outcome || self.effort_left.is_none() && self.progress.is_none())
            }
            Some(has_ended) => {
                self.rules.unknown.extend(status.filter(|_| has_ended).map(String::from));
                has_ended
            }
            None => {
                self.unsettled.extend(has_outcome.then(|| status.unwrap_or(BLANK)));
                false
            }
        }
    }

    fn add(&mut self, row: &'a Row, spent: f64, has_outcome: bool) {
        if let Some(place) = self.dropped_flag.filter(|&place| is_mark(row.cell(place))) {
            let word = fold(self.source.table.names[place].trim_end_matches('?')).into();
            return self.rules.add_known(Standing::Dropped(word), spent);
        }
        let resolution = cell(row, self.resolution).filter(|word| !WORDS.status.unresolved.has(&letters(word)));
        let has_ended = self.is_complete(row) != Some(false)
            && self
                .by_status(row)
                .map_or_else(|| self.has_ended(row, resolution, has_outcome), |standing| standing != Standing::Open);
        let status = self.status.map(|_| cell(row, self.status).unwrap_or(BLANK));
        let marks = self.marks.iter().flat_map(|&place| labels(row.cell(place))).collect();
        self.rules.add(RawItem { has_ended, status, resolution, marks, spent }, self.words);
    }
}

/// With what it holds for finished work.
fn progress_column(Source { table, .. }: &Source) -> Option<(usize, f64)> {
    (0..table.names.len()).filter(|&place| Name::of(&table.names[place]).is_progress()).find_map(|place| {
        let most = table.filled(place).filter_map(numbers::parse_either).reduce(f64::max)?;
        [1.0, 100.0].contains(&most).then_some((place, most))
    })
}

fn cell(row: &Row, place: Option<usize>) -> Option<&str> {
    place.map(|place| row.cell(place)).filter(|cell| !is_blank(cell))
}

/// Whether the file says which of its rows are finished.
pub fn has_status(source: &Source) -> bool {
    source.status.is_some() || Judge::new(source).has_status()
}

/// For each row. `spent` is each row's own time, and is none for a row that is no project. In a history with no effort,
/// `finish` is the column of dates that stands in for it.
pub fn progress(
    source: &Source,
    spent: &[Option<f64>],
    finish: Option<usize>,
    findings: &mut Findings,
) -> Result<Vec<Progress>, Error> {
    let mut judge = Judge::new(source);
    if !source.is_export() {
        judge.weigh_evidence(spent)?;
    }
    for (row, spent) in source.table.rows.iter().zip(spent) {
        let spent = spent.unwrap_or(0.0).max(0.0);
        judge.add(row, spent, spent > 0.0 || cell(row, finish).is_some());
    }
    if let Some((first, place)) = judge.unsettled.first().map(|first| excerpt(first)).zip(judge.status) {
        let (name, words) = (&source.table.names[place], list(judge.unsettled.iter().copied()));
        return Err(Code::Ambiguous
            .because(format!("nothing in the file shows whether work is finished where `{name}` is {words}"))
            .in_column(name)
            .remedy("done", &first, "")
            .remedy("open", &first, "")
            .remedy("dropped", &first, "to say what each means"));
    }
    if let Some(first) = judge.rules.unknown.first() {
        let words = list(judge.rules.unknown.iter().map(String::as_str));
        findings.warn(format!(
            "Items marked {words} have ended, and are taken as finished work. If they were dropped, add `dropped={first}`."
        ));
    }
    let items = judge.rules.settle(source.vendor, parents(source));
    if source.is_export() && finish.is_none() {
        findings.warnings.extend(time_remaining(source, &items));
    }
    Ok(items)
}

/// Gives the place of a row's parent, if that is in the file.
fn parents(Source { table, export, .. }: &Source) -> impl Fn(usize) -> Option<usize> {
    let keys = |place: usize| table.rows.iter().enumerate().map(move |(index, row)| (fold(row.cell(place)), index));
    let rows_by_key: HashMap<_, _> =
        export.parent_keys.positions(table).flat_map(keys).filter(|(key, _)| !key.is_empty()).collect();
    let places: Vec<_> = export.parent.positions(table).collect();
    move |child| {
        places.iter().map(|&place| table.rows[child].cell(place)).find_map(|cell| {
            // It may be written as `Bug #12: its subject`.
            let key = cell.split_once('#').map_or(cell, |(_, rest)| rest.split(':').next().unwrap_or(rest));
            rows_by_key.get(&fold(key)).copied()
        })
    }
}

fn time_remaining(Source { table, export, .. }: &Source, items: &[Progress]) -> Option<String> {
    let (remaining, id) = (export.remaining.find(table)?, export.id.find(table)?);
    let has_some = |(row, item): &(&Row, &Progress)| item.is_project() && amount(row.cell(remaining)) > Some(0.0);
    let ids: Vec<_> = table.rows.iter().zip(items).filter(has_some).map(|(row, _)| row.cell(id)).collect();
    let (count, examples) = (ids.len(), list(ids.into_iter().take(3)));
    (count > 0).then(|| format!("Finished items that still have time remaining: {count}, such as {examples}. They are kept, but their logged time may be short of the truth."))
}
