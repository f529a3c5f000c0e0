//! Decides each column's kind and role.

use std::collections::HashSet;

use super::cell::{self, LABEL_MARKS};
use super::dates::{self, DateOrder};
use super::table::Table;
use super::{Error, Findings, Options, numbers};
use crate::history::{Column, Kind, Role, fold};

/// A column is of a kind when this share of its cells is; the others are reported as strays.
const MOST: f64 = 0.75;
/// A kind is judged on this many cells at most, spread evenly down the column.
const SAMPLE: usize = 5_000;

pub fn decide(table: &Table, options: &Options, findings: &mut Findings) -> Result<Vec<Column>, Error> {
    let requests = requests(table, options)?;
    let mut has_id = options.id.is_some();
    let mut columns = Vec::new();
    for (position, (name, request)) in table.names.iter().zip(requests).enumerate() {
        let step = table.filled(position).count().div_ceil(SAMPLE).max(1);
        let cells: Vec<_> = table.filled(position).step_by(step).collect();
        let name = if name.is_empty() { format!("(column {})", position + 1) } else { name.clone() };
        let (kind, role) = match request {
            Some(request) => (request.kind.unwrap_or_else(|| kind_of(&cells)), request.role),
            None if !has_id && ["id", "key"].contains(&&*fold(&name)) && all_differ(table.filled(position)) => {
                has_id = true;
                (Kind::Category, Role::Id)
            }
            None => {
                let kind = kind_of(&cells);
                let reason = reason_to_ignore(&table.names[position], kind, &cells);
                if let Some(reason) = reason {
                    findings.warn(format!("Column `{name}` is left out: {reason}."));
                }
                (kind, if reason.is_some() { Role::Ignored } else { Role::Feature })
            }
        };
        columns.push(Column { name, kind, role });
    }
    Ok(columns)
}

/// Finds the columns of a history in a later file.
pub fn locate(table: &Table, columns: &[Column], findings: &mut Findings) -> Result<Vec<Option<usize>>, Error> {
    let mut sources = Vec::new();
    for column in columns {
        sources.push(match column.role {
            Role::Target => Some(table.require("target", &column.name)?),
            Role::Id => Some(table.require("id", &column.name)?),
            _ => table.position(&column.name),
        });
    }
    for (position, name) in table.names.iter().enumerate() {
        if !name.is_empty() && !sources.contains(&Some(position)) {
            findings.warn(format!("Column `{name}` is left out: the dataset has no such column."));
        }
    }
    for (column, _) in
        columns.iter().zip(&sources).filter(|(column, source)| source.is_none() && column.role != Role::Ignored)
    {
        findings.warn(format!(
            "The file has no column `{}`: new projects lack it, and updated ones keep theirs.",
            column.name
        ));
    }
    Ok(sources)
}

#[derive(Clone, Copy)]
struct Request {
    option: &'static str,
    kind: Option<Kind>,
    role: Role,
}

fn requests(table: &Table, options: &Options) -> Result<Vec<Option<Request>>, Error> {
    let by_option = [
        ("target", std::slice::from_ref(&options.target), Some(Kind::Number), Role::Target),
        ("id", options.id.as_slice(), Some(Kind::Category), Role::Id),
        ("date", options.date.as_slice(), Some(Kind::Date), Role::Date),
        ("created", options.created.as_slice(), Some(Kind::Date), Role::Created),
        ("estimate", options.estimate.as_slice(), Some(Kind::Number), Role::Estimate),
        ("categorical", &options.categorical, Some(Kind::Category), Role::Feature),
        ("text", &options.text, Some(Kind::Text), Role::Feature),
        ("labels", &options.labels, Some(Kind::Labels), Role::Feature),
        ("ignore", &options.ignore, None, Role::Ignored),
    ];
    let mut requests: Vec<Option<Request>> = vec![None; table.names.len()];
    for (option, names, kind, role) in by_option {
        for name in names {
            let earlier = requests[table.require(option, name)?].replace(Request { option, kind, role });
            if let Some(Request { option: other, .. }) = earlier.filter(|earlier| earlier.option != option) {
                return Err(Error::Invalid(format!("`{other}` and `{option}` both name column `{name}`; keep one")));
            }
        }
    }
    Ok(requests)
}

fn kind_of(cells: &[&str]) -> Kind {
    let share = |is: &dyn Fn(&str) -> bool| cells.iter().filter(|cell| is(cell)).count() as f64 / cells.len() as f64;
    let is_date =
        |cell: &str| [DateOrder::Dmy, DateOrder::Mdy].into_iter().any(|order| dates::parse(cell, order).is_some());
    if share(&numbers::is_number) >= MOST {
        if cells.iter().any(|cell| is_padded_code(cell)) { Kind::Category } else { Kind::Number }
    } else if share(&is_date) >= MOST {
        Kind::Date
    } else if holds_labels(cells) {
        Kind::Labels
    } else if share(&|cell| cell.split_whitespace().nth(2).is_some()) >= 0.5
        && 2 * distinct(cells.iter().copied()) > cells.len()
    {
        Kind::Text
    } else {
        Kind::Category
    }
}

/// `007` is a code: read as a number it would lose its zeros.
fn is_padded_code(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// Sets are made of parts that recur in other company; `Smith, Jane` and prose with commas are not.
fn holds_labels(cells: &[&str]) -> bool {
    // A JSON list arrives with a mark after every label.
    if !cells.is_empty() && cells.iter().all(|cell| cell.ends_with(';')) {
        return true;
    }
    let sets: HashSet<_> = cells.iter().map(|cell| fold(cell)).collect();
    let parts = || sets.iter().flat_map(|set| cell::labels(set));
    let joined = sets.iter().filter(|set| set.contains(LABEL_MARKS)).count();
    joined >= 2 && 3 * distinct(parts()) <= 2 * parts().count()
}

fn reason_to_ignore(name: &str, kind: Kind, cells: &[&str]) -> Option<&'static str> {
    if name.is_empty() {
        Some("it has no name")
    } else if cells.is_empty() {
        Some("it is empty")
    } else if kind == Kind::Date {
        Some(
            "it holds dates. Name it with `date=` if it is when work finished, or with `created=` if it is when work was raised",
        )
    } else if kind == Kind::Category && cells.len() >= 8 && all_differ(cells.iter().copied()) {
        Some(
            "no value in it repeats, so it names projects and says nothing of new ones. `categorical=` or `text=` keeps it",
        )
    } else {
        None
    }
}

fn distinct<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    cells.map(fold).collect::<HashSet<_>>().len()
}

fn all_differ<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.all(|cell| seen.insert(fold(cell)))
}
