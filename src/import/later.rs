//! Reads a later file by the columns that a history already has.

use super::heading::Name;
use super::layout::{self, Target};
use super::read::read_source;
use super::rows::{Purpose, Sorted};
use super::source::Source;
use super::timesheet::Summing;
use super::{Dialect, Import, Options, Timesheet, items};
use crate::error::{Code, Error};
use crate::history::{Column, Kind, Role, fold, suggest};
use crate::trackers::Tracker;

/// Where the file leaves its dialect open, it is read as the `earlier` one was. A timesheet for a list of work, or such a list
/// for timesheets, may add columns to the history. If the import's dialect has a timesheet, it is the one to keep.
pub fn read_more(bytes: &[u8], columns: Vec<Column>, options: &Options, earlier: &Dialect) -> Result<Import, Error> {
    let asked = &options.dialect;
    let target = Role::Target.among(&columns).or(Role::Date.among(&columns)).map(|position| columns[position].clone());
    let target = target.ok_or_else(|| Code::InvalidValue.because("the dataset has no target"))?;
    let is_target = |cell: &str| fold(cell) == fold(&target.name);
    let is_list_of_work =
        earlier.timesheet.as_ref().map_or(Role::Id.among(&columns).is_some(), |timesheet| timesheet.is_joined);
    let as_timesheet = || {
        let is_heading = |cell: &str| is_target(cell) || layout::could_head_a_history(cell);
        Source::open(
            bytes,
            (asked, Some(earlier)),
            Some(Summing { may_join: is_list_of_work, ..options.summing() }),
            &is_heading,
        )
    };
    if earlier.timesheet.is_some() {
        let source = as_timesheet()?;
        return match source.summed {
            Some(_) => read_timesheet(source, columns, earlier),
            None => read_list(source, columns, earlier),
        };
    }
    let source = Source::open(bytes, (asked, Some(earlier)), None, &is_target)?;
    let position = source.locate(&target, &columns).filter(|_| target.role == Role::Date || source.is_export());
    let position = position.or(source.table.position(&target.name));
    // A timesheet may head its hours as the tracker's export does.
    if is_list_of_work && (position.is_none() || source.is_export() || !options.group_by.is_empty()) {
        let timesheet = as_timesheet()?;
        if timesheet.summed.is_some() {
            return read_timesheet(timesheet, columns, earlier);
        }
    }
    if !options.group_by.is_empty() || options.target.is_some() {
        return Err(Code::InvalidValue.because(
            "`group_by` and `target` are for a timesheet, which can be added only to a dataset that has ids",
        ));
    }
    let position = position.ok_or_else(|| lacks(&source, &target))?;
    let (places, other_columns) = layout::locate(&source, &columns)?;
    let notes = layout::differences(&source, &columns, &places, &other_columns);
    let mut import = finish(source, (position, &target), columns, &places)?;
    import.findings.warnings.extend(notes);
    Ok(Import { other_columns, ..import })
}

fn lacks(source: &Source, Column { name, role, .. }: &Column) -> Error {
    let hint = suggest(name, source.table.names.iter().map(String::as_str), "file's columns");
    Code::UnknownName.because(format!("the file has no column `{name}`, which is the dataset's {role}; {hint}"))
}

fn finish(
    mut source: Source,
    (position, target): (usize, &Column),
    columns: Vec<Column>,
    places: &[Option<usize>],
) -> Result<Import, Error> {
    let sorted = Sorted::out_of(&mut source, position, target, Purpose::Later)?;
    let (history, findings) = items::read(&mut source, sorted, columns, places)?;
    let mut present: Vec<_> = places.iter().map(Option::is_some).collect();
    if let Some(estimate) = Column::mean_estimate(&history.columns) {
        present[estimate] |=
            history.columns.iter().zip(places).any(|(column, place)| column.estimate_point.and(*place).is_some());
    }
    Ok(Import { history, unit: None, dialect: source.dialect, findings, present, other_columns: Vec::new() })
}

/// A history of dates gains its effort from its first timesheet.
fn read_timesheet(source: Source, mut columns: Vec<Column>, earlier: &Dialect) -> Result<Import, Error> {
    let own = Target::find(&source, &Options::default())?;
    let mut unit = None;
    let target = Role::Target.among(&columns).unwrap_or_else(|| {
        unit = own.unit;
        gain_effort(&mut columns, own.column.clone())
    });
    if columns[target].unit.is_none() && own.column.unit.is_some() {
        let name = &columns[target].name;
        return Err(Code::InvalidValue.because(format!(
            "the file is a timesheet, and the dataset does not say what `{name}` is counted in; upload its first file again with `unit=hours`"
        )));
    }
    let place = |column: &Column| match column.role {
        Role::Id => source.summed.as_ref().map(|summed| summed.id),
        Role::Target => Some(own.position),
        _ => source.locate(column, &columns),
    };
    let places: Vec<_> = columns.iter().map(place).collect();
    let is_joined = earlier.timesheet.as_ref().is_none_or(|timesheet| timesheet.is_joined);
    let timesheet = source.dialect.timesheet.clone().map(|timesheet| Timesheet { is_joined, ..timesheet });
    let target = columns[target].clone();
    let import = finish(source, (own.position, &target), columns, &places)?;
    Ok(Import { unit, dialect: Dialect { timesheet, ..earlier.clone() }, ..import })
}

/// Once there is an effort, a feature may be the estimate of it.
fn find_estimate(columns: &mut [Column]) {
    let is_estimate = |column: &Column| {
        column.role == Role::Feature
            && column.kind == Kind::Number
            && !column.points
            && Name::of(&column.name).is_estimate()
    };
    if let Some(estimate) = Role::Estimate.among(columns).or_else(|| columns.iter().position(is_estimate)) {
        columns[estimate].role = Role::Estimate;
    }
}

/// Gives its position.
fn gain_effort(columns: &mut Vec<Column>, mut target: Column) -> usize {
    find_estimate(columns);
    if columns.iter().any(|column| fold(&column.name) == fold(&target.name)) {
        target.name += " (timesheet)";
    }
    columns.push(target);
    columns.len() - 1
}

/// A list of the work, such as a tracker's export, for a history that has timesheets. It is laid out as a first file would
/// be, and the history gains the columns that it lacks.
fn read_list(mut source: Source, mut columns: Vec<Column>, earlier: &Dialect) -> Result<Import, Error> {
    let (options, width) = (Options::default(), source.table.names.len());
    let outcome =
        Target::find(&source, &options).ok().filter(|target| source.table.filled(target.position).next().is_some());
    let outcome = outcome.or_else(|| Target::finish_date(&source, &options).ok());
    // With neither effort nor dates, it still has states and features. A day that nothing reads stands in for its outcome.
    let outcome = match outcome {
        Some(outcome) => outcome,
        None => {
            let position = source.table.add_filled_column("", "2000-01-01")?;
            Target { position, column: Column::new("", Kind::Date, Role::Date), unit: None }
        }
    };
    let (position, mut target) = (outcome.position, outcome.column.clone());
    let own = read_source(source.clone(), outcome, &options)?.history.columns;
    let own = &own[..width];
    let by_role = |role: Role| role.among(own).filter(|_| !matches!(role, Role::Feature | Role::Ignored));
    let mut places: Vec<_> =
        columns.iter().map(|column| by_role(column.role).or_else(|| source.locate(column, &columns))).collect();
    if let Some(id) = Role::Id.among(&columns).filter(|&id| places[id].is_none()) {
        return Err(lacks(&source, &columns[id]));
    }
    let is_first_list = earlier.tracker == Some(Tracker::NONE);
    for (place, column) in own.iter().enumerate().filter(|(_, column)| is_first_list && column.is_kept()) {
        match columns.iter().position(|known| fold(&known.name) == fold(&column.name)) {
            Some(known) if !columns[known].is_kept() && columns[known].role == Role::Ignored => {
                columns[known] = column.clone()
            }
            None if !places.contains(&Some(place)) => {
                columns.push(column.clone());
                places.push(Some(place));
            }
            _ => {}
        }
    }
    if let Some(known) = Role::Target.among(&columns).filter(|_| target.role == Role::Target) {
        target = Column { written_in: target.written_in.or(target.unit), ..columns[known].clone() };
    }
    find_estimate(&mut columns);
    let tracker = source.dialect.tracker.filter(|tracker| *tracker != Tracker::NONE).or(earlier.tracker);
    let mut import = finish(source, (position, &target), columns, &places)?;
    import.findings.forget_unlogged();
    Ok(Import { dialect: Dialect { tracker, ..earlier.clone() }, ..import })
}
