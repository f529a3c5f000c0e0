//! The line that a file goes through: bytes, table, layout, items. Each step is a function of the one before.

use super::layout::{self, Target};
use super::rows::{Purpose, Sorted};
use super::source::Source;
use super::{Dialect, Findings, Options, export, items};
use crate::error::{Code, Error};
use crate::history::{Column, History, Kind, Role, fold, suggest};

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
    /// Those of a later file that the history lacks.
    pub other_columns: Vec<String>,
}

/// The names of a file's columns, for someone who must say which is the effort.
pub fn headings(bytes: &[u8], dialect: &Dialect) -> Result<Vec<String>, Error> {
    Ok(Source::open(bytes, dialect, None, &layout::could_head_a_history)?.table.names)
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
            let could_be_it =
                |column: &Column| column.kind == Kind::Number && column.role == Role::Feature && !column.points;
            let advice = if import.history.columns.iter().any(could_be_it) {
                " If one does hold the effort, add `target=NAME`."
            } else {
                ""
            };
            let note = format!(
                "No column shows logged effort, so this history says when work will be done, and not what it will take.{advice}"
            );
            import.findings.warnings.insert(0, note);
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
    let mut source = Source::open(bytes, &options.dialect, None, &is_heading)?;
    let Target { position, column, unit } = find(&source, options)?;
    let mut sorted = Sorted::out_of(&mut source, position, &column, Purpose::First)?;
    let columns = layout::decide(&source, options, (position, column), &mut sorted)?;
    let places: Vec<_> = (0..columns.len()).map(Some).collect();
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

/// Reads a later file by the columns that a history already has. Where the file leaves its dialect
/// open, it is read as the `earlier` file was.
pub fn read_more(bytes: &[u8], columns: Vec<Column>, asked: &Dialect, earlier: &Dialect) -> Result<Import, Error> {
    let target = Role::Target.among(&columns).or(Role::Date.among(&columns)).map(|position| &columns[position]);
    let target = target.ok_or_else(|| Code::InvalidValue.because("the dataset has no target"))?;
    let mut source = Source::open(bytes, asked, Some(earlier), &|cell| fold(cell) == fold(&target.name))?;
    let position = source.locate(target, &columns).filter(|_| target.role == Role::Date);
    let position = position.or(source.table.position(&target.name)).ok_or_else(|| {
        let hint = suggest(&target.name, source.table.names.iter().map(String::as_str), "file's columns");
        Code::UnknownName.because(format!(
            "the file has no column `{}`, which is the dataset's {}; {hint}",
            target.name, target.role
        ))
    })?;
    let mut sorted = Sorted::out_of(&mut source, position, target, Purpose::Later)?;
    let (places, other_columns) = layout::locate(&source, &columns, &mut sorted.findings)?;
    let (history, findings) = items::read(&mut source, sorted, columns, &places)?;
    let present = places.iter().map(Option::is_some).collect();
    Ok(Import { history, unit: None, dialect: source.dialect, findings, present, other_columns })
}
