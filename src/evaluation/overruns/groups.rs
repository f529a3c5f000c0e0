//! The ways to group work: by a column's values, by bands of a number, or by period.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::report::GroupedBy;
use super::sample::{Sample, period_of};
use crate::error::{Code, Result};
use crate::history::{Column, Kind, Role, Value, calendar_day, excerpt, fold, spell, suggest};
use crate::stats::summary::sorted;

const SIZE: &str = "size";
const PERIOD: &str = "period";
const BLANK: &str = "(blank)";
const MAX_GROUPS: usize = 50;
const MAX_BANDS: usize = 4;
/// A short history has fewer bands, so that each has about this many items.
const ITEMS_A_BAND: usize = 15;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Column(usize),
    /// Never the actual: work that overran is larger for it, so large work would always seem to overrun.
    Estimate,
}

type Named = (String, Source);

/// Every name that work can be grouped by, with the usual ones first.
pub fn choices(columns: &[Column]) -> Vec<String> {
    let mut sources = usual(columns);
    for (position, column) in columns.iter().enumerate() {
        let source = source_of(columns, position).ok().filter(|source| sources.iter().all(|(_, own)| own != source));
        sources.extend(source.map(|source| (column.name.clone(), source)));
    }
    sources.into_iter().map(|(name, _)| name).collect()
}

/// Refuses a name that work cannot be grouped by.
pub fn check(columns: &[Column], group_by: &[String]) -> Result<()> {
    sources(columns, group_by).map(drop)
}

/// The usual ones and those that were asked for, and the places among them of those to show.
pub fn sources(columns: &[Column], group_by: &[String]) -> Result<(Vec<Named>, Vec<usize>)> {
    let mut sources = usual(columns);
    let mut shown: Vec<_> = (0..sources.len()).filter(|_| group_by.is_empty()).collect();
    for name in group_by {
        let named = find(columns, name).map_err(|error| error.in_parameter("group_by"))?;
        let place = sources.iter().position(|(_, source)| *source == named.1).unwrap_or(sources.len());
        sources.splice(place..sources.len().min(place + 1), [named]);
        if !shown.contains(&place) {
            shown.push(place);
        }
    }
    Ok((sources, shown))
}

fn usual(columns: &[Column]) -> Vec<Named> {
    let is_category = |column: &Column| matches!(column.kind, Kind::Category | Kind::Ordinal | Kind::Labels);
    let categories = columns.iter().enumerate().filter(|(_, column)| column.role.predicts() && is_category(column));
    // Where a column has taken the word, the name of the column behind it serves.
    let name = |word: &str, behind: Option<usize>| match position(columns, word) {
        None => Some(word.to_owned()),
        Some(_) => behind.map(|behind| columns[behind].name.clone()),
    };
    let size = name(SIZE, Role::Estimate.among(columns)).map(|name| (name, Source::Estimate));
    let period = Role::Date.among(columns).and_then(|date| Some((name(PERIOD, Some(date))?, Source::Column(date))));
    categories
        .map(|(position, column)| (column.name.clone(), Source::Column(position)))
        .chain(size)
        .chain(period)
        .collect()
}

fn position(columns: &[Column], name: &str) -> Option<usize> {
    columns.iter().position(|column| fold(&column.name) == fold(name))
}

fn find(columns: &[Column], name: &str) -> Result<Named> {
    match (position(columns, name), &*fold(name)) {
        (Some(position), _) => Ok((columns[position].name.clone(), source_of(columns, position)?)),
        (None, SIZE) => Ok((SIZE.into(), Source::Estimate)),
        (None, PERIOD) => {
            Role::Date.among(columns).map(|date| (PERIOD.into(), Source::Column(date))).ok_or_else(|| {
                Code::InvalidValue.because("the history has no finish dates, so it cannot be grouped by `period`")
            })
        }
        (None, _) => {
            let hint = suggest(name, choices(columns).iter().map(String::as_str), "choices");
            Err(Code::UnknownName.because(format!("there is no column `{}` to group by; {hint}", excerpt(name))))
        }
    }
}

fn source_of(columns: &[Column], position: usize) -> Result<Source> {
    let column = &columns[position];
    let why = match column.role {
        Role::Estimate => return Ok(Source::Estimate),
        Role::Target => {
            "work that overran is larger for it, so large work would always seem to overrun. Use `size`, which goes by the estimate"
        }
        Role::Id => "each item has its own",
        _ if column.records.is_some() => "it is known only after the work, when overruns have already made it larger",
        _ if !column.is_kept() => "it was left out when the history was read",
        _ if column.kind == Kind::Text => "it is free text",
        _ => return Ok(Source::Column(position)),
    };
    Err(Code::InvalidValue.because(format!("overruns cannot be grouped by `{}`: {why}", excerpt(&column.name))))
}

/// Each group's name, and the places of its items in the sample.
type Groups = Vec<(String, Vec<usize>)>;

/// The sample, grouped in one way.
pub struct Division {
    pub by: String,
    pub kind: GroupedBy,
    pub groups: Groups,
}

impl Division {
    pub fn of(sample: &Sample, by: String, source: Source) -> Self {
        let (kind, mut groups) = match source {
            Source::Estimate => (GroupedBy::Size, bands(sample.estimates.iter().copied().map(Some).collect())),
            Source::Column(position) => {
                let (column, values) = sample.column(position);
                match column.kind {
                    Kind::Number => (GroupedBy::Number, bands(values.map(Value::number).collect())),
                    Kind::Date => (GroupedBy::Period, periods(values.map(Value::number).collect())),
                    Kind::Ordinal => (GroupedBy::Ordinal, levels(column, values.map(Value::number).collect())),
                    Kind::Labels => (GroupedBy::Labels, categories(values)),
                    Kind::Category | Kind::Text => (GroupedBy::Category, categories(values)),
                }
            }
        };
        let mut largest: Vec<_> = (0..groups.len()).collect();
        largest.sort_by_key(|&place| Reverse(groups[place].1.len()));
        largest.iter().skip(MAX_GROUPS).for_each(|&place| groups[place].1.clear());
        groups.retain(|(_, places)| !places.is_empty());
        Self { by, kind, groups }
    }
}

fn categories<'a>(values: impl Iterator<Item = &'a Value>) -> Groups {
    let mut groups = IndexMap::<_, (String, Vec<_>)>::new();
    for (place, value) in values.enumerate() {
        for name in value.texts().iter().map(|name| &**name).chain(value.texts().is_empty().then_some(BLANK)) {
            let (_, places) = groups.entry(fold(name)).or_insert_with(|| (name.to_owned(), Vec::new()));
            if places.last() != Some(&place) {
                places.push(place);
            }
        }
    }
    groups.into_values().collect()
}

fn levels(column: &Column, ranks: Vec<Option<f64>>) -> Groups {
    runs(&ranks, |rank| rank, |rank, _| spell(column, &Value::Number(rank)))
}

fn periods(days: Vec<Option<f64>>) -> Groups {
    let period = period_of(days.iter().flatten().copied());
    let name = |day| period.name(calendar_day(day));
    runs(&days, name, |first, _| name(first))
}

/// Of about equal counts. Equal numbers stay together, so each cut is at the change of number that is nearest to its place.
fn bands(numbers: Vec<Option<f64>>) -> Groups {
    let order = sorted(numbers.iter().flatten().copied());
    let count = (order.len() / ITEMS_A_BAND).clamp(2, MAX_BANDS);
    let changes: Vec<_> = (1..order.len()).filter(|&place| order[place] > order[place - 1]).collect();
    let nearest = |band| changes.iter().copied().min_by_key(|place| place.abs_diff(band * order.len() / count));
    let cuts: Vec<_> = if changes.len() < count { changes.clone() } else { (1..count).filter_map(nearest).collect() };
    runs(
        &numbers,
        |number| cuts.partition_point(|&cut| order[cut] <= number),
        |least, most| if least == most { short(least) } else { format!("{} to {}", short(least), short(most)) },
    )
}

/// In order, the numbers that have one key, named by their least and greatest. The blanks come last.
fn runs<K: PartialEq>(numbers: &[Option<f64>], key: impl Fn(f64) -> K, name: impl Fn(f64, f64) -> String) -> Groups {
    let mut known: Vec<_> =
        numbers.iter().enumerate().filter_map(|(place, &number)| Some((number?, key(number?), place))).collect();
    known.sort_by(|a, b| a.0.total_cmp(&b.0));
    let groups = known
        .chunk_by(|a, b| a.1 == b.1)
        .map(|run| (name(run[0].0, run[run.len() - 1].0), run.iter().map(|(.., place)| *place).collect()));
    groups.chain([(BLANK.into(), (0..numbers.len()).filter(|&place| numbers[place].is_none()).collect())]).collect()
}

/// Three significant digits, or all those of a whole number.
fn short(number: f64) -> String {
    let rounded = if number.abs() < 100.0 { format!("{number:.2e}").parse().unwrap_or(number) } else { number.round() };
    rounded.to_string()
}
