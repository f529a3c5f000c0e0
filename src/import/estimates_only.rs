//! The columns of a list of work from a team that has no history to say what they are.

use super::Dialect;
use super::heading::Name;
use super::layout::{holds_numbers, of_target};
use super::source::Source;
use crate::error::{Code, Error};
use crate::history::{Column, EstimatePoint, Role, TimeUnit, currency, list};
use crate::trackers::Field;

fn is_estimate(name: &Name) -> bool {
    name.estimate_point().is_none() && (name.is_estimate() || name.is_estimate_of_cost())
}

/// The file's estimates, and what is spent. Also gives their unit: the one that is `asked` for, or else the file's own.
pub fn columns_of_estimates(
    bytes: &[u8],
    dialect: &Dialect,
    asked: Option<&str>,
) -> Result<(Vec<Column>, Option<String>), Error> {
    let is_heading = |cell: &str| {
        Some(Name::of(cell))
            .is_some_and(|name| is_estimate(&name) || name.estimate_point().is_some() || name.is_effort())
    };
    let source = Source::open(bytes, (dialect, None), None, &is_heading)?;
    let (table, export) = (&source.table, Some(source.export).filter(|_| source.is_export()));
    let numeric: Vec<_> = (0..table.names.len()).filter(|&place| holds_numbers(table, place)).collect();
    let those = |is: &dyn Fn(&Name) -> bool| {
        Vec::from_iter(numeric.iter().copied().filter(|&place| is(&Name::of(&table.names[place]))))
    };
    let first = |is: &dyn Fn(&Name) -> bool| those(is).first().copied();

    // Where both time and money are estimated, the unit that is asked for says which is meant.
    let is_money = |name: &Name| name.is_estimate_of_cost() && !name.is_estimate() || name.is_money();
    let mut estimates = those(&is_estimate);
    estimates.sort_by_key(|&place| is_money(&Name::of(&table.names[place])) != currency::is_money(asked));
    let [low, likely, high] =
        EstimatePoint::NAMED.map(|(_, point)| first(&|name| name.estimate_point() == Some(point)));
    let plain = export.and_then(|export| export.field(Field::Estimate).find(table)).or(estimates.first().copied());
    let plain =
        plain.or_else(|| first(&|name| name.is_whole_effort() && !name.is_actual() && name.estimate_point().is_none()));
    let Some(main) = likely.or(plain).or(high.filter(|_| low.is_some())) else {
        let names = list(table.names.iter().map(String::as_str));
        return Err(Code::UnknownName.because(format!(
            "with no history, the file needs a column of your estimates, such as `Estimate`; its columns are {names}"
        )));
    };
    let (_, unit) = of_target(&source, main, asked, export.is_some())?;
    let read = |place: usize, role: Role| -> Result<Column, Error> {
        let (column, _) = of_target(&source, place, unit.as_deref(), export.is_some())?;
        Ok(Column { role, ..column })
    };

    let has_range = low.and(high).is_some();
    let [mut estimate, .., mut spent] = Column::of_no_history(unit.as_deref().and_then(TimeUnit::named));
    let mut columns = Vec::new();
    if has_range {
        for (place, (_, point)) in [low, likely.or(plain), high].into_iter().zip(EstimatePoint::NAMED) {
            let column = place.map(|place| read(place, Role::Feature)).transpose()?;
            columns.extend(column.map(|column| Column { estimate_point: Some(point), ..column }));
        }
        estimate.name = "Mean estimate".into();
    } else {
        estimate = read(main, Role::Estimate)?;
    }
    // A column such as `Spent` is found as in any backlog.
    let logged = export.and_then(|export| export.spent.find(table));
    if let Some(place) =
        logged.or_else(|| first(&|name| name.is_whole_effort() && name.is_actual() && !name.is_effort_used()))
    {
        spent = read(place, Role::Target)?;
    }
    columns.extend([estimate, spent]);
    Ok((columns, unit))
}
