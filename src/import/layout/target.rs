//! Which column says how finished work turned out: its actual effort or cost or, failing that, its finish date.

use super::{kinds, units};
use crate::error::{Code, Error};
use crate::history::{Column, Kind, Role, list};
use crate::import::Options;
use crate::import::export::logs_no_time;
use crate::import::heading::Name;
use crate::import::rows::dates_named;
use crate::import::source::Source;
use crate::import::table::Table;
use crate::values::numbers;

/// The cards of planning poker.
const POINT_SCALE: [f64; 13] = [0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 13.0, 20.0, 21.0, 34.0, 40.0, 100.0];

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
            (None, None) => logged.map_or_else(|| evident(source, options), Ok)?,
        };
        let (column, unit) = units::of_target(source, position, options.unit.as_deref(), logged == Some(position))?;
        Ok(Self { position, column, unit })
    }
}

pub fn finish_dates(Source { table, export, .. }: &Source) -> Option<usize> {
    let of_export = export.finished.holding_dates(table).or_else(|| export.planned_finish.holding_dates(table));
    of_export.or_else(|| dates_named(table, Name::is_finish))
}

/// The one column that is named as effort is. Of several, the one that says it is the actual. Failing any, the cost.
fn evident(source: &Source, options: &Options) -> Result<usize, Error> {
    let (table, has_dates) = (&source.table, options.date.is_some() || finish_dates(source).is_some());
    let is_taken = |place: usize| {
        let name = &table.names[place];
        source.export.feature_kind(name).is_some()
            || source.export.other_times.has(name)
            || options.points.as_ref().is_some_and(|points| table.position(points) == Some(place))
    };
    let numeric = (0..table.names.len()).filter(|&place| kinds::holds_numbers(table, place));
    let numeric: Vec<_> = numeric.map(|place| (place, Name::of(&table.names[place]))).collect();
    let those = |is: &dyn Fn(&Name) -> bool| -> Vec<usize> {
        numeric.iter().filter(|(place, name)| is(name) && !is_taken(*place)).map(|(place, _)| *place).collect()
    };
    let has_range = numeric.iter().any(|(_, name)| name.estimate_point().is_some());
    let is_effort =
        |name: &Name| name.is_effort() && name.estimate_point().is_none() && !(has_range && name.may_be_a_low_end());
    if let [only] = those(&|name| is_effort(name) && name.is_actual())[..] {
        return Ok(only);
    }
    let mut candidates = match those(&is_effort)[..] {
        [] if source.is_export() => Vec::new(),
        [] => Some(those(&|name| name.is_cost() && name.is_actual()))
            .filter(|costs| has_dates || !costs.is_empty())
            .unwrap_or_else(|| those(&Name::is_cost)),
        // `Hours` is no surer than `Actual design`.
        _ => those(&|name| is_effort(name) || name.may_be_actual_effort()),
    };
    if let Some(points) = those(&Name::is_just_effort).into_iter().find(|&place| holds_points(table, place)) {
        candidates.retain(|&other| other != points);
        if candidates.is_empty() {
            let name = &table.names[points];
            return Err(Code::Ambiguous
                .because(format!("column `{name}` holds only figures such as 1, 2, 3, 5 and 8, as story points do"))
                .in_column(name)
                .remedy("points", name, "if it is a size")
                .remedy("target", name, "if it is the effort that was really spent"));
        }
    }
    let ask = |cause: &str, places: Vec<usize>| {
        Code::Ambiguous.because(cause).choose("target", places.into_iter().map(|place| table.names[place].as_str()))
    };
    let mut unexplained =
        those(&|name| !name.is_points() && !name.is_size() && !name.is_plan() && !name.is_code() && !name.is_sprint());
    // A total of other columns is likelier than its parts.
    unexplained.sort_by_key(|&place| !Name::of(&table.names[place]).is_total());
    let has_only_plans = unexplained.is_empty()
        && (options.points.is_some() || !those(&|name| name.is_points() || name.is_estimate()).is_empty());
    match candidates[..] {
        [only] => Ok(only),
        [_, _, ..] => Err(ask("more than one column could hold the actual effort", candidates)),
        [] if has_dates || source.is_export() || has_only_plans => Err(logs_no_time()),
        [] if numeric.is_empty() => Err(Code::InvalidValue.because(format!(
            "the file has no column of numbers to take as the effort; its columns are {}",
            list(table.names.iter().map(String::as_str))
        ))),
        [] if unexplained.is_empty() => {
            Err(ask("no heading says which column holds the actual effort", those(&|_| true)))
        }
        [] => Err(ask("no heading says which column holds the actual effort", unexplained)),
    }
}

fn holds_points(table: &Table, place: usize) -> bool {
    let cells = table.sample(place);
    let is_on_the_scale = |cell: &&str| numbers::parse_either(cell).is_some_and(|number| POINT_SCALE.contains(&number));
    cells.len() >= 8 && kinds::distinct(&cells) >= 4 && cells.iter().all(is_on_the_scale)
}
