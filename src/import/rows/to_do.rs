//! Which rows of a backlog's file are work to do, and the effort that each has used.

use super::footer::Sparse;
use super::{judge, structure};
use crate::error::{Code, Error};
use crate::history::{Column, Kind, Role, SHARE_COMPLETE, State, excerpt, fold, list};
use crate::import::findings::{Findings, Reason, only_units, too_wide};
use crate::import::heading::Name;
use crate::import::source::Source;
use crate::import::status::mostly;
use crate::values::{dates, numbers};

type Amounts = Vec<Option<f64>>;

/// For each row, why it is not open work, the effort that it has used, and its share complete. With no status, work is
/// finished once it has an effort, unless all of it has, or it is said to be partly done.
pub fn refusals(
    source: &Source,
    columns: &[Column],
    places: &[Option<usize>],
    findings: &mut Findings,
) -> Result<(Vec<Option<Reason>>, Amounts, Amounts), Error> {
    let shares = shares_complete(source, columns);
    let rows = &source.table.rows;
    let amounts = |is_wanted: &dyn Fn(&Column) -> bool| -> Result<Amounts, Error> {
        let Some((column, place)) =
            columns.iter().zip(places).find_map(|(column, place)| Some((column, place.filter(|_| is_wanted(column))?)))
        else {
            return Ok(vec![None; rows.len()]);
        };
        let reading = source.reading(place, column)?;
        Ok(rows.iter().map(|row| reading.read(row.cell(place)).ok()?.number()).collect())
    };
    let mut spent = amounts(&|column| column.role == Role::Target)?;
    let sizes = amounts(&|column| column.role.predicts() && column.kind == Kind::Number)?;
    let [by_size, by_effort] = [&sizes, &spent].map(|figures| structure::no_work(source, figures, Sparse::IsAProject));
    let totals: Vec<_> = by_size.into_iter().zip(by_effort).map(|(by_size, by_effort)| by_size.or(by_effort)).collect();
    spent.iter_mut().zip(&totals).filter(|(_, total)| total.is_some()).for_each(|(spent, _)| *spent = None);
    let has_status = judge::has_status(source);
    let items = judge::progress(source, &spent, None, findings)?;
    let is_mixed = spent.iter().zip(&totals).any(|(spent, total)| spent.is_none() && total.is_none());
    let refusals = items.iter().enumerate().map(|(index, item)| match item.state() {
        _ if totals[index].is_some() => totals[index].clone(),
        _ if source.table.is_too_wide(&rows[index]) => Some(too_wide()),
        _ if source.table.lists_units(index, &rows[index]) => Some(only_units()),
        _ if !has_status => (is_mixed && item.spent > 0.0 && shares[index].is_none()).then(|| "it is finished".into()),
        State::Open => item.has_open_children.then(|| "its open children are listed, and carry its work".into()),
        State::Finished => Some("it is finished".into()),
        State::Dropped => Some(item.reason().into()),
    });
    let so_far = match spent_so_far(source, columns)? {
        Some(so_far) => so_far,
        None if has_status
            && places.iter().zip(columns).any(|(place, column)| place.is_some() && column.role == Role::Target) =>
        {
            spent.iter().map(|spent| Some(spent.unwrap_or(0.0).max(0.0))).collect()
        }
        None => spent.iter().zip(&shares).map(|(spent, share)| share.and(*spent)).collect(),
    };
    Ok((refusals.collect(), so_far, shares))
}

/// For each row, the share that a column such as `% Complete` says is done. Its figures are shares if none is above 1,
/// as a spreadsheet stores them, and otherwise percentages.
fn shares_complete(Source { table, .. }: &Source, columns: &[Column]) -> Amounts {
    let is_feature =
        |name: &str| columns.iter().any(|column| column.role.predicts() && fold(&column.name) == fold(name));
    let says_it = |name: &String| (Name::of(name).is_progress() || fold(name) == SHARE_COMPLETE) && !is_feature(name);
    let of_column = |place: usize| {
        let figure = |cell: &str| numbers::parse_either(cell.trim_end_matches('%').trim_end());
        let is_percentage = table.filled(place).any(|cell| cell.ends_with('%') || figure(cell) > Some(1.0));
        let share = |cell: &str| Some(figure(cell)? / if is_percentage { 100.0 } else { 1.0 });
        // A column of only 0 and 1 is a flag.
        let shares = table.rows.iter().map(|row| share(row.cell(place)).filter(|share| *share > 0.0 && *share < 1.0));
        Some(shares.collect::<Amounts>()).filter(|shares| shares.iter().any(Option::is_some))
    };
    let mut places = (0..table.names.len()).filter(|&place| says_it(&table.names[place]));
    places.find_map(of_column).unwrap_or_else(|| vec![None; table.rows.len()])
}

/// From a column that is there to say so, such as `Spent` or `Hours so far`.
fn spent_so_far(source: &Source, columns: &[Column]) -> Result<Option<Amounts>, Error> {
    let table = &source.table;
    let is_free =
        |name: &str| !columns.iter().any(|column| column.role != Role::Ignored && fold(&column.name) == fold(name));
    // An export also has the sum of an item's and its children's time, under such a name.
    let says_it = |name: &str| {
        if source.is_export() {
            Name::of(name).is_effort_so_far() || fold(name) == "spent"
        } else {
            Name::of(name).is_effort_used()
        }
    };
    let places = (0..table.names.len()).filter(|&place| is_free(&table.names[place]) && says_it(&table.names[place]));
    let places: Vec<_> = places
        .filter(|&place| {
            mostly(&table.sample(place), |cell| {
                cell.contains(|mark: char| mark.is_ascii_digit()) && !dates::is_date(cell)
            })
        })
        .collect();
    let (place, target) = match (&places[..], Role::Target.among(columns)) {
        (&[place], Some(target)) => (place, &columns[target]),
        ([_, _, ..], _) => {
            let names = list(places.iter().map(|&place| table.names[place].as_str()));
            return Err(Code::Ambiguous
                .because(format!("the effort used so far could be any of {names}; keep one, and rename the others")));
        }
        _ => return Ok(None),
    };
    let column =
        Column { written_in: Name::of(&table.names[place]).time_unit().or(target.written_in), ..target.clone() };
    let reading = source.reading(place, &column)?;
    let amounts = source.table.rows.iter().map(|row| match reading.read(row.cell(place)).map(|value| value.number()) {
        Ok(spent @ (None | Some(0.0..))) => Ok(spent),
        _ => Err(Code::InvalidValue.because(format!(
            "on row {}, `{}` must be a number, zero or more, not `{}`",
            row.number,
            source.table.names[place],
            excerpt(row.cell(place))
        ))),
    });
    amounts.collect::<Result<_, _>>().map(Some)
}
