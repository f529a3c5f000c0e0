//! Which column says how finished work turned out: its actual effort or, failing that, its finish date.

use super::kinds;
use crate::error::{Code, Error};
use crate::history::{Column, Kind, Role, TimeUnit, excerpt, list};
use crate::import::Options;
use crate::import::export::logs_no_time;
use crate::import::heading::Name;
use crate::import::rows::dates_named;
use crate::import::source::Source;
use crate::values::{is_duration, is_number};

pub struct Target {
    pub position: usize,
    pub column: Column,
    pub unit: Option<String>,
}

impl Target {
    /// For a history with no effort.
    pub fn finish_date(source: &Source, options: &Options) -> Result<Self, Error> {
        let Source { table, export, .. } = source;
        let position = match &options.date {
            Some(name) => table.require("date", name)?,
            None => finish_dates(source).ok_or_else(|| {
                let usual = Some(export.finished.usual()).filter(|name| !name.is_empty());
                let lacking =
                    usual.map_or("the date on which each item was finished".into(), |name| format!("`{name}`"));
                Code::InvalidValue
                    .because(format!("no column says when work was finished; export {lacking} too"))
                    .remedy("date", "", "if the file has it under another name")
            })?,
        };
        Ok(Self { position, column: Column::new(&table.names[position], Kind::Date, Role::Date), unit: None })
    }

    pub fn find(source: &Source, options: &Options) -> Result<Self, Error> {
        let Source { table, export, .. } = source;
        let logged = export.spent.find(table);
        let position = match &options.target {
            Some(name) => table.require("target", name)?,
            None => {
                logged.map_or_else(|| evident(source, options.date.is_some() || finish_dates(source).is_some()), Ok)?
            }
        };
        let (name, cells) = (&table.names[position], table.sample(position));
        let duration = cells.iter().find(|cell| is_duration(cell));
        let (unit, written_in) = (options.unit.clone().or_else(|| Name::of(name).unit()), written_in(name, options)?);
        // Beside `2d`, a bare `3` could be days or hours.
        if let Some(long) =
            cells.iter().find(|cell| unit.is_none() && is_duration(cell) && cell.contains(['d', 'w', 'D', 'W']))
            && let Some(bare) = cells.iter().find(|cell| is_number(cell))
        {
            let (long, bare) = (excerpt(long), excerpt(bare));
            return Err(Code::Ambiguous
                .because(format!("column `{name}` holds `{long}` and also `{bare}`, which has no unit"))
                .in_column(name)
                .remedy("unit", "hours", "")
                .remedy("unit", "days", ""));
        }
        let unit =
            unit.or_else(|| (duration.is_some() || logged == Some(position)).then(|| TimeUnit::Hours.to_string()));
        let column = Column {
            unit: unit.as_deref().and_then(time_unit),
            written_in,
            ..Column::new(name, Kind::Number, Role::Target)
        };
        match (duration, column.unit) {
            (Some(cell), None) => Err(Code::InvalidValue.because(format!("column `{name}` holds lengths of time, such as `{cell}`, so `unit` must be one of time, such as hours")).in_parameter("unit")),
            _ => Ok(Self { position, column, unit }),
        }
    }
}

pub fn finish_dates(Source { table, export, .. }: &Source) -> Option<usize> {
    let of_export = export.finished.positions(table).find(|&place| table.filled(place).next().is_some());
    of_export.or_else(|| dates_named(table, Name::is_finish))
}

fn time_unit(unit: &str) -> Option<TimeUnit> {
    TimeUnit::named(unit).or_else(|| Name::of(unit).counted_in())
}

/// The unit that the column's name gives, if another was asked for. Its figures must then be converted.
fn written_in(name: &str, options: &Options) -> Result<Option<TimeUnit>, Error> {
    let Some((named, asked)) = Name::of(name).counted_in().zip(options.unit.as_deref()) else { return Ok(None) };
    let asked = time_unit(asked).ok_or_else(|| {
        Code::InvalidValue.because(format!("by its name, column `{name}` is in {named}, and those cannot be converted to `{}`; leave `unit` out, or give a unit of time, such as days", excerpt(asked))).in_parameter("unit")
    })?;
    Ok((asked != named).then_some(named))
}

/// The one column that is named as effort is. Of several, the one that says it is the actual.
fn evident(source: &Source, has_dates: bool) -> Result<usize, Error> {
    let table = &source.table;
    let is_feature = |name: &str| source.export.feature_kind(name).is_some() || source.export.other_times.has(name);
    let numeric = (0..table.names.len())
        .filter(|&place| kinds::infer(&table.names[place], &table.sample(place), false).kind == Kind::Number);
    let numeric: Vec<_> = numeric.map(|place| (place, Name::of(&table.names[place]))).collect();
    let efforts: Vec<_> =
        numeric.iter().filter(|(place, name)| name.is_effort() && !is_feature(&table.names[*place])).collect();
    let actuals: Vec<_> = efforts.iter().copied().filter(|(_, name)| name.is_actual()).collect();
    let names = |columns: &[&(usize, Name)]| list(columns.iter().map(|(place, _)| table.names[*place].as_str()));
    match (efforts.as_slice(), actuals.as_slice()) {
        ([(only, _)], _) | (_, [(only, _)]) => Ok(*only),
        ([], _) if has_dates || source.is_export() || numeric.iter().any(|(_, name)| name.is_points()) => {
            Err(logs_no_time())
        }
        ([], _) if numeric.is_empty() => Err(Code::InvalidValue.because(format!(
            "the file has no column of numbers to take as the effort; its columns are {}",
            list(table.names.iter().map(String::as_str))
        ))),
        ([], _) => Err(Code::Ambiguous
            .because(format!(
                "no heading says which column holds the actual effort, and it could be {}",
                names(&numeric.iter().collect::<Vec<_>>())
            ))
            .remedy("target", "", "to say which")),
        (several, _) => Err(Code::Ambiguous
            .because(format!("the actual effort could be any of {}", names(several)))
            .remedy("target", "", "to say which")),
    }
}
