//! Where each item stands: finished, open or dropped.

use std::collections::{BTreeSet, HashMap};

use super::vocabulary::{Vocabulary, letters};
use crate::history::fold;
use crate::import::findings::{Findings, Reason};
use crate::import::source::Source;
use crate::import::status::{holds_marks, is_mark};
use crate::import::table::Row;
use crate::import::values::{is_blank, labels, numbers};
use crate::import::wording::list;

/// What a spreadsheet's filter calls an empty cell.
const BLANK: &str = "(blank)";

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

impl Standing {
    /// How a parent stands, given its own time and its children's.
    pub fn beside_children(self, own: f64, theirs: f64, has_hand_roll_ups: bool) -> Self {
        match own {
            _ if self != Self::Finished || theirs <= 0.0 => self,
            0.0 => Self::OnChildren,
            _ if has_hand_roll_ups && (own - theirs).abs() < 1e-6 * own => Self::RollUp,
            _ => self,
        }
    }

    /// Why a row that stands so is left out.
    pub fn reason(&self) -> Reason {
        match self {
            Self::Finished => "it is finished".into(),
            Self::Open => "it is not finished".into(),
            Self::Dropped(word) => format!("it was dropped ({word})").into(),
            Self::OnChildren => "its time is logged on its children".into(),
            Self::RollUp => "its time is the sum of its children's".into(),
        }
    }
}

struct Judge<'a> {
    words: Vocabulary<'a>,
    status: Option<usize>,
    is_marked: bool,
    category: Option<usize>,
    resolution: Option<usize>,
    date: Option<usize>,
    marks: Vec<usize>,
    /// With what it holds for finished work: 1 or 100.
    progress: Option<(usize, f64)>,
    /// Statuses and resolutions that were taken as finished for want of knowing them.
    unknown: BTreeSet<&'a str>,
}

impl<'a> Judge<'a> {
    fn new(source: &'a Source) -> Self {
        let Source { table, export, .. } = source;
        let [category, resolution, date] =
            [export.status_category, export.resolution, export.date].map(|names| names.find(table));
        Self {
            words: source.words(),
            status: source.status,
            is_marked: source.status.is_some_and(|place| holds_marks(table, place, source.words())),
            category,
            resolution,
            date,
            marks: export.marks.all(table).collect(),
            progress: export.progress.find(table).filter(|_| !source.is_export()).and_then(|place| {
                table
                    .filled(place)
                    .filter_map(numbers::parse_either)
                    .reduce(f64::max)
                    .filter(|most| [1.0, 100.0].contains(most))
                    .map(|whole| (place, whole))
            }),
            unknown: BTreeSet::new(),
        }
    }

    fn standing(&mut self, row: &'a Row, has_effort: bool) -> Standing {
        if self
            .progress
            .is_some_and(|(place, whole)| numbers::parse_either(row.cell(place)).is_some_and(|done| done < whole))
        {
            return Standing::Open;
        }
        let cell = |place: Option<usize>| place.map(|place| row.cell(place)).filter(|cell| !is_blank(cell));
        let (status, resolution) =
            (cell(self.status), cell(self.resolution).filter(|word| letters(word) != "unresolved"));
        let by_category = || cell(self.category).and_then(|category| self.words.meaning(category));
        let word = status.or(self.status.map(|_| BLANK));
        let has_ended = match word
            .and_then(|status| self.words.asked(status))
            .or_else(by_category)
            .or_else(|| self.words.meaning(status?))
        {
            Some(standing) => standing != Standing::Open,
            None if self.is_marked => status.is_some_and(is_mark),
            // A date of closing survives a reopening, so it counts only where the status says nothing.
            None if self.resolution.or(self.date).is_some() => resolution.or(cell(self.date)).is_some(),
            None if self.status.is_some() && !has_effort => false,
            None => {
                self.unknown.extend(word.filter(|word| !is_mark(word)));
                true
            }
        };
        if !has_ended {
            return Standing::Open;
        }
        let marks = self.marks.iter().flat_map(|&place| labels(row.cell(place)));
        let dropped = self.words.dropped(resolution.into_iter().chain(status).chain(marks));
        if dropped.is_none() {
            self.unknown.extend(resolution.filter(|word| self.words.meaning(word).is_none()));
        }
        dropped.unwrap_or(Standing::Finished)
    }
}

/// Whether the file says which of its rows are finished.
pub fn has_status(source: &Source) -> bool {
    let Judge { status, category, resolution, date, progress, .. } = Judge::new(source);
    status.or(category).or(resolution).or(date).is_some() || progress.is_some()
}

/// For each row. `spent` is each row's own time.
pub fn standings(source: &Source, spent: &[Option<f64>], findings: &mut Findings) -> Vec<Standing> {
    let mut judge = Judge::new(source);
    let mut standings: Vec<_> =
        source.table.rows.iter().zip(spent).map(|(row, spent)| judge.standing(row, spent.is_some())).collect();
    if let Some(first) = judge.unknown.first() {
        let words = list(judge.unknown.iter().copied());
        findings.warn(format!(
            "Items marked {words} are taken as finished work. If they are not, add `open={first}` or `dropped={first}`."
        ));
    }
    for ((standing, children), own) in standings.iter_mut().zip(parents(source)).zip(spent) {
        let theirs: f64 = children.iter().flatten().filter_map(|&child| spent[child]).sum();
        *standing = standing.clone().beside_children(own.unwrap_or(0.0), theirs, source.export.has_hand_roll_ups);
    }
    standings
}

/// For each row that is a parent of others in the file, those rows.
pub fn parents(source: &Source) -> Vec<Option<Vec<usize>>> {
    let Source { table, export, .. } = source;
    let keys = export
        .parent_keys
        .all(table)
        .flat_map(|place| table.rows.iter().enumerate().map(move |(index, row)| (fold(row.cell(place)), index)));
    let rows_by_key: HashMap<_, _> = keys.filter(|(key, _)| !key.is_empty()).collect();
    let places: Vec<_> = export.parent.all(table).collect();
    let mut children = vec![None; table.rows.len()];
    for (child, row) in table.rows.iter().enumerate() {
        // Redmine may write `Bug #12: its subject`.
        let key = |&place: &usize| {
            row.cell(place).split_once('#').map_or(row.cell(place), |(_, rest)| rest.split(':').next().unwrap_or(rest))
        };
        if let Some(&parent) =
            places.iter().map(key).find_map(|key| rows_by_key.get(&fold(key))).filter(|parent| **parent != child)
        {
            children[parent].get_or_insert_with(Vec::new).push(child);
        }
    }
    children
}
