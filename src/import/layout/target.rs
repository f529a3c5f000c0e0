//! Which column says how finished work turned out: its actual effort or, failing that, its finish date.

use indexmap::IndexSet;

use super::estimate::is_plausible;
use super::kinds;
use crate::error::{Code, Error};
use crate::history::{Column, EstimatePoint, Kind, Role, TimeUnit, currency, excerpt, list};
use crate::import::Options;
use crate::import::export::logs_no_time;
use crate::import::heading::Name;
use crate::import::rows::dates_named;
use crate::import::source::Source;
use crate::import::table::Table;
use crate::stats::summary::{quantile, sorted};
use crate::values::{is_duration, is_number, numbers};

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
        let Source { table, export, summed, .. } = source;
        let logged = export.spent.find(table).filter(|_| source.is_export());
        let position = match (summed, &options.target) {
            (Some(summed), _) => summed.amount,
            (None, Some(name)) => table.require("target", name)?,
            (None, None) => {
                logged.map_or_else(|| evident(source, options.date.is_some() || finish_dates(source).is_some()), Ok)?
            }
        };
        if let Some(money) = Self::of_money(source, position, options)? {
            return Ok(money);
        }
        let (name, cells) = (&table.names[position], table.sample(position));
        let duration = cells.iter().find(|cell| is_duration(cell));
        // Whole tasks are not counted in the seconds or minutes that their entries may be.
        let is_fit = |unit: &String| {
            summed.is_none() || time_unit(unit).is_none_or(|unit| unit.seconds() >= TimeUnit::Hours.seconds())
        };
        let (unit, written_in) =
            (options.unit.clone().or_else(|| Name::of(name).unit().filter(is_fit)), written_in(name, options)?);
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
        let unit = unit.or_else(|| unit_of_estimate(source, position));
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

    /// If the column holds money, by its name, its cells or the `unit` that was asked for.
    fn of_money(Source { table, .. }: &Source, position: usize, options: &Options) -> Result<Option<Self>, Error> {
        let (name, heading) = (&table.names[position], Name::of(&table.names[position]));
        let in_cells: IndexSet<_> = table.filled(position).filter_map(|cell| numbers::split_currency(cell).0).collect();
        if in_cells.len() > 1 {
            let cause = format!("column `{name}` holds sums in {}; convert them to one currency", list(in_cells));
            return Err(Code::InvalidValue.because(cause).in_column(name));
        }
        let shown = currency::in_heading(name).or(in_cells.first().map(|currency| (*currency).to_owned()));
        let is_money = heading.time_unit().is_none()
            && (shown.is_some() || heading.is_money() || currency::is_money(options.unit.as_deref()));
        let column = Column { money: true, ..Column::new(name, Kind::Number, Role::Target) };
        let unit = options.unit.clone().or(shown).or_else(|| currency_column(table));
        Ok(is_money.then_some(Self { position, column, unit }))
    }
}

/// The one currency in a column that is there to name it.
fn currency_column(table: &Table) -> Option<String> {
    let place = (0..table.names.len()).find(|&place| Name::of(&table.names[place]).is_currency())?;
    let named: IndexSet<_> = table.sample(place).into_iter().map(currency::in_heading).collect();
    named.first()?.clone().filter(|_| named.len() == 1)
}

/// `Actual` beside `Estimate (hours)` is in hours too, if its figures are of that size.
fn unit_of_estimate(Source { table, .. }: &Source, target: usize) -> Option<String> {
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

pub fn finish_dates(Source { table, export, .. }: &Source) -> Option<usize> {
    let of_export = export.finished.holding_dates(table).or_else(|| export.planned_finish.holding_dates(table));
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

/// The one column that is named as effort is. Of several, the one that says it is the actual. Failing any, the cost.
fn evident(source: &Source, has_dates: bool) -> Result<usize, Error> {
    let table = &source.table;
    let is_feature = |name: &str| source.export.feature_kind(name).is_some() || source.export.other_times.has(name);
    let numeric = (0..table.names.len())
        .filter(|&place| kinds::infer(&table.names[place], &table.sample(place), false).kind == Kind::Number);
    let numeric: Vec<_> = numeric.map(|place| (place, Name::of(&table.names[place]))).collect();
    let those = |is: &dyn Fn(&Name) -> bool| -> Vec<usize> {
        let fits = numeric.iter().filter(|(place, name)| is(name) && !is_feature(&table.names[*place]));
        fits.map(|(place, _)| *place).collect()
    };
    let is_effort = |name: &Name| name.is_effort() && name.estimate_point().is_none();
    let mut candidates = those(&is_effort);
    if let [only] = those(&|name| is_effort(name) && name.is_actual())[..] {
        return Ok(only);
    } else if !candidates.is_empty() {
        // `Hours` is no surer than `Actual design`.
        candidates = those(&|name| is_effort(name) || name.may_be_actual_effort());
    } else if !source.is_export() {
        let costs = those(&|name| name.is_cost() && name.is_actual());
        candidates = if costs.is_empty() && !has_dates { those(&Name::is_cost) } else { costs };
    }
    let ask = |cause: &str, places: Vec<usize>| {
        Code::Ambiguous.because(cause).choose("target", places.into_iter().map(|place| table.names[place].as_str()))
    };
    let mut unexplained =
        those(&|name| !name.is_points() && !name.is_size() && !name.is_plan() && !name.is_code() && !name.is_sprint());
    // A total of other columns is likelier than its parts.
    unexplained.sort_by_key(|&place| !Name::of(&table.names[place]).is_total());
    match candidates[..] {
        [only] => Ok(only),
        [_, _, ..] => Err(ask("more than one column could hold the actual effort", candidates)),
        [] if has_dates || source.is_export() => Err(logs_no_time()),
        [] if unexplained.is_empty() && !those(&Name::is_points).is_empty() => Err(logs_no_time()),
        [] if numeric.is_empty() => Err(Code::InvalidValue.because(format!(
            "the file has no column of numbers to take as the effort; its columns are {}",
            list(table.names.iter().map(String::as_str))
        ))),
        [] => {
            let places =
                if unexplained.is_empty() { numeric.iter().map(|(place, _)| *place).collect() } else { unexplained };
            Err(ask("no heading says which column holds the actual effort", places))
        }
    }
}
