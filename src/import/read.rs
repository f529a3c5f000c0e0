//! The line that a file goes through: bytes, table, layout, items. Each step is a function of the one before.

use super::findings::NO_EFFORT;
use super::layout::{self, Target};
use super::rows::{Purpose, Sorted};
use super::source::Source;
use super::{Dialect, Findings, Options, export, items};
use crate::error::{Code, Error};
use crate::history::{Column, History, Kind, Role, fold, list};

/// A file that has been read.
#[derive(Debug)]
pub struct Import {
    pub history: History,
    /// What effort is counted in, if the options or the file say.
    pub unit: Option<String>,
    /// As it was settled.
    pub dialect: Dialect,
    pub findings: Findings,
    /// For each column of the history, whether this file had it.
    pub present: Vec<bool>,
    /// The names of a later file's columns that the history lacks.
    pub other_columns: Vec<String>,
}

/// The names of a file's columns, for someone who must say which is the effort.
pub fn headings(bytes: &[u8], dialect: &Dialect) -> Result<Vec<String>, Error> {
    Ok(Source::open(bytes, (dialect, None), None, &layout::could_head_a_history)?.table.names)
}

/// Reads a first file, and decides what each column is. One that logs no effort is read for its dates.
pub fn read(bytes: &[u8], options: &Options) -> Result<Import, Error> {
    if options.dates_only {
        return match options.target {
            Some(_) => Err(Code::InvalidValue
                .because("`dates_only` reads no effort, so it cannot go with `target`")
                .in_parameter("dates_only")),
            None => read_by(Target::finish_date, bytes, options),
        };
    }
    match read_by(Target::find, bytes, options) {
        Err(no_time) if no_time == export::logs_no_time() && options.target.is_none() => {
            let by_date = |source: &Source, options: &Options| match layout::finish_dates(source) {
                None if options.date.is_none() => Err(no_time.clone()),
                _ => Target::finish_date(source, options),
            };
            let mut import = read_by(by_date, bytes, options)?;
            let could_be_it = |column: &&Column| {
                let is_unused_time = column.role == Role::Ignored && column.unit.is_some();
                column.kind == Kind::Number && (column.role == Role::Feature || is_unused_time) && !column.points
            };
            let numbers: Vec<_> =
                import.history.columns.iter().filter(could_be_it).map(|column| &*column.name).collect();
            let advice = match numbers.is_empty() {
                true => String::new(),
                false => format!(" If one of {} does hold the effort, add `target=NAME`.", list(numbers)),
            };
            import.findings.warnings.insert(0, format!("{NO_EFFORT}{advice}"));
            Ok(import)
        }
        read => read,
    }
}

fn read_by(
    find: impl Fn(&Source, &Options) -> Result<Target, Error>,
    bytes: &[u8],
    options: &Options,
) -> Result<Import, Error> {
    let named = options.target.as_deref().map(fold);
    let is_heading =
        |cell: &str| named.as_ref().map_or_else(|| layout::could_head_a_history(cell), |named| fold(cell) == *named);
    let mut source = Source::open(bytes, (&options.dialect, None), Some(options.summing()), &is_heading)?;
    source.confirm_status(&options.feature);
    let target = find(&source, options)?;
    read_source(source, target, options)
}

pub(super) fn read_source(
    mut source: Source,
    Target { position, column, unit }: Target,
    options: &Options,
) -> Result<Import, Error> {
    let mut sorted = Sorted::out_of(&mut source, position, &column, Purpose::First)?;
    let columns = layout::decide(&source, options, (position, column), &mut sorted)?;
    let places: Vec<_> = (0..columns.len()).map(|place| (place < source.table.names.len()).then_some(place)).collect();
    let (history, findings) = items::read(&mut source, sorted, columns, &places)?;
    Ok(Import {
        history: History { as_of: options.as_of, ..history },
        unit,
        dialect: source.dialect,
        findings,
        present: vec![true; places.len()],
        other_columns: Vec::new(),
    })
}
