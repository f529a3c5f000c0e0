//! What the target is counted in: a unit of time, or a currency.

use indexmap::IndexSet;

use crate::error::{Code, Error};
use crate::history::{Column, EstimatePoint, Kind, Role, TimeUnit, currency, excerpt, list};
use crate::import::heading::Name;
use crate::import::source::Source;
use crate::import::table::Table;
use crate::stats::summary::{quantile, sorted};
use crate::values::{is_duration, is_number, numbers};

/// Teams are seldom out by more than this on the whole; days for hours are out by 8.
const MAX_BIAS: f64 = 3.0;
const QUARTER_HOUR: f64 = 900.0;
/// With fewer figures, that they are whole quarters of an hour may be chance.
const ENOUGH_FIGURES: usize = 6;

/// The target's column, and the history's unit. `is_logged` is whether a tracker has it as its time spent.
pub fn of_target(
    source: &Source,
    position: usize,
    asked: Option<&str>,
    is_logged: bool,
) -> Result<(Column, Option<String>), Error> {
    let (name, cells) = (&source.table.names[position], source.table.sample(position));
    let column = Column::new(name, Kind::Number, Role::Target);
    if let Some(unit) = of_money(&source.table, position, asked)? {
        return Ok((Column { money: Some(currency::scale(name)), ..column }, unit));
    }
    if let Some(fine) =
        by_figures(&cells).filter(|_| asked.is_none() && Name::of(name).time_unit() != Some(TimeUnit::Minutes))
    {
        return Ok((
            Column { unit: Some(TimeUnit::Hours), written_in: Some(fine), ..column },
            Some(TimeUnit::Hours.to_string()),
        ));
    }
    // Whole tasks are not counted in the seconds or minutes that their entries may be.
    let is_fit = |unit: &String| {
        source.summed.is_none() || time_unit(unit).is_none_or(|unit| unit.seconds() >= TimeUnit::Hours.seconds())
    };
    let unit = asked.map(String::from).or_else(|| Name::of(name).unit().filter(is_fit));
    let unit = if unit.is_some() {
        unit
    } else {
        named_by_a_column(&source.table, Name::is_unit, |cell| Name::of(cell).unit())?
    };
    let duration = cells.iter().find(|cell| is_duration(cell));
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
    let unit = unit.or_else(|| (duration.is_some() || is_logged).then(|| TimeUnit::Hours.to_string()));
    let unit = unit.or_else(|| of_estimate(&source.table, position));
    let column = Column { unit: unit.as_deref().and_then(time_unit), written_in: written_in(name, asked)?, ..column };
    match (duration, column.unit) {
        (Some(cell), None) => Err(Code::InvalidValue
            .because(format!(
                "column `{name}` holds lengths of time, such as `{cell}`, so `unit` must be one of time, such as hours"
            ))
            .in_parameter("unit")),
        _ => Ok((column, unit)),
    }
}

/// Trackers export seconds or milliseconds under any heading. Those are large, and nearly all are whole quarters of an hour.
pub fn by_figures(cells: &[&str]) -> Option<TimeUnit> {
    let figures = sorted(cells.iter().filter_map(|cell| numbers::parse_either(cell)).filter(|figure| *figure > 0.0));
    let fits = |unit: &TimeUnit| {
        let whole =
            |length: f64| figures.iter().filter(|figure| (**figure * unit.seconds()).round() % length == 0.0).count();
        quantile(&figures, 0.5) * unit.seconds() >= 2.0 * QUARTER_HOUR
            && 10 * whole(60.0) >= 9 * figures.len()
            && 10 * whole(QUARTER_HOUR) >= 6 * figures.len()
    };
    [TimeUnit::Milliseconds, TimeUnit::Seconds].into_iter().filter(|_| figures.len() >= ENOUGH_FIGURES).find(fits)
}

/// If the column holds money, by its name, its cells or the unit that was `asked` for: its unit, if that is known.
fn of_money(table: &Table, position: usize, asked: Option<&str>) -> Result<Option<Option<String>>, Error> {
    let (name, heading) = (&table.names[position], Name::of(&table.names[position]));
    let in_cells =
        only(name, table.filled(position).filter_map(|cell| numbers::split_currency(cell).0.map(String::from)))?;
    let shown = currency::in_heading(name).or(in_cells);
    if heading.time_unit().is_some() || shown.is_none() && !heading.is_money() && !currency::is_money(asked) {
        return Ok(None);
    }
    let in_column = named_by_a_column(table, Name::is_currency, currency::in_heading)?;
    Ok(Some(asked.map(String::from).or(shown).or(in_column)))
}

/// By a column such as `Currency` or `Unit`, if all its values are units. A `Unit` may be a part of the firm too.
fn named_by_a_column(
    table: &Table,
    is: fn(&Name) -> bool,
    unit: fn(&str) -> Option<String>,
) -> Result<Option<String>, Error> {
    let Some(place) = (0..table.names.len()).find(|&place| is(&Name::of(&table.names[place]))) else { return Ok(None) };
    let units: Option<Vec<_>> = table.filled(place).collect::<IndexSet<_>>().into_iter().map(unit).collect();
    only(&table.names[place], units.into_iter().flatten())
}

fn only(column: &str, units: impl Iterator<Item = String>) -> Result<Option<String>, Error> {
    let mut units: IndexSet<_> = units.collect();
    if units.len() > 1 {
        let units = list(units.iter().map(String::as_str));
        let cause = format!("by column `{column}`, the figures are in {units}; convert them to one of those");
        return Err(Code::InvalidValue.because(cause).in_column(column));
    }
    Ok(units.pop())
}

/// `Actual` beside `Estimate (hours)` is in hours too, if its figures are of that size.
fn of_estimate(table: &Table, target: usize) -> Option<String> {
    let median = |place| quantile(&sorted(table.sample(place).into_iter().filter_map(numbers::parse_either)), 0.5);
    (0..table.names.len()).find_map(|place| {
        let name = Name::of(&table.names[place]);
        let is_estimate = match name.estimate_point() {
            Some(point) => point == EstimatePoint::High,
            None => name.is_estimate(),
        };
        name.unit().filter(|_| is_estimate && is_plausible(median(place) / median(target)))
    })
}

/// Whether an estimate that is this many times the actual can be in its unit.
pub fn is_plausible(ratio: f64) -> bool {
    (1.0 / MAX_BIAS..=MAX_BIAS).contains(&ratio)
}

fn time_unit(unit: &str) -> Option<TimeUnit> {
    TimeUnit::named(unit).or_else(|| Name::of(unit).counted_in())
}

/// The unit that the column's name gives, if another was asked for. Its figures must then be converted.
fn written_in(name: &str, asked: Option<&str>) -> Result<Option<TimeUnit>, Error> {
    let Some((named, asked)) = Name::of(name).counted_in().zip(asked) else { return Ok(None) };
    let asked = time_unit(asked).ok_or_else(|| {
        Code::InvalidValue.because(format!("by its name, column `{name}` is in {named}, and those cannot be converted to `{}`; leave `unit` out, or give a unit of time, such as days", excerpt(asked))).in_parameter("unit")
    })?;
    Ok((asked != named).then_some(named))
}
