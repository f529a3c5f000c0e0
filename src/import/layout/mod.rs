//! The layout: each column's kind and role. The user's options come first, then what a tracker's export is
//! known to hold, then what names and cells show.

mod estimate;
mod giveaways;
mod groups;
mod identities;
mod keys;
mod kinds;
mod known;
mod notes;
mod open_work;
mod plan;
mod quantities;
mod target;
mod units;

pub use kinds::holds_numbers;
use plan::Plan;
pub use target::{Target, finish_dates};
pub use units::of_target;

use super::heading::Name;
use super::rows::Sorted;
use super::source::Source;
use super::{Options, export};
use crate::error::Error;
use crate::history::{Column, Role, list};

/// Whether a cell could be in the header of a file whose target is not named.
pub fn could_head_a_history(cell: &str) -> bool {
    let is_outcome = |name: Name| name.is_effort() || name.is_cost() && name.is_actual();
    cell.len() < 120
        && !cell.starts_with(|mark: char| mark.is_ascii_digit())
        && (is_outcome(Name::of(cell)) || export::is_heading(cell))
}

pub fn decide(
    source: &Source,
    options: &Options,
    target: (usize, Column),
    sorted: &mut Sorted,
) -> Result<Vec<Column>, Error> {
    let table = &source.table;
    let samples: Vec<_> = (0..table.names.len()).map(|position| table.sample(position)).collect();
    let columns = table.names.iter().zip(&samples).enumerate().map(|(position, (name, cells))| {
        let name = if name.is_empty() { &format!("(column {})", position + 1) } else { name };
        kinds::infer(name, cells, table.categories.contains(&position))
    });
    let mut plan = Plan {
        source,
        columns: columns.collect(),
        decided: vec![None; samples.len()],
        samples,
        warnings: &mut sorted.findings.warnings,
        noted: Vec::new(),
    };
    let has_effort = target.1.role == Role::Target;
    plan.decided[target.0] = Some(if has_effort { "target" } else { "date" });
    plan.columns[target.0] = target.1;
    plan.note_a_fine_unit(target.0, options);
    plan.follow_options(options)?;
    plan.follow_timesheet();
    plan.follow_export();
    plan.set_aside_the_empty();
    plan.find_dates();
    plan.find_names(&sorted.efforts);
    let mean_estimate = has_effort.then(|| plan.find_estimate(&sorted.efforts)).flatten();
    plan.find_giveaways(&sorted.efforts);
    if has_effort {
        plan.find_quantities();
        plan.find_sprints();
    }
    plan.find_groups(&sorted.aside);
    plan.find_points(options.points.as_deref())?;
    plan.question_what_is_finished()?;
    plan.note_what_is_left_out();
    plan.columns.extend(mean_estimate);
    Ok(plan.columns)
}

/// Finds the columns of a history in a later file. Also names the file's other columns.
pub fn locate(source: &Source, columns: &[Column]) -> Result<(Vec<Option<usize>>, Vec<String>), Error> {
    let table = &source.table;
    let places = columns.iter().map(|column| match source.locate(column, columns) {
        None if column.role == Role::Id => table.require("id", &column.name).map(Some),
        place => Ok(place),
    });
    let places = places.collect::<Result<Vec<_>, _>>()?;
    let is_other = |place: usize| !places.contains(&Some(place)) && source.status != Some(place);
    let others = table.names.iter().enumerate().filter(|(place, name)| !name.is_empty() && is_other(*place));
    let others = others.map(|(_, name)| name.clone()).collect();
    Ok((places, others))
}

/// Notes on the columns that only one of a later file and its history has.
pub fn differences(source: &Source, columns: &[Column], places: &[Option<usize>], others: &[String]) -> Vec<String> {
    let is_lacking = |&position: &usize| {
        places[position].is_none()
            && columns[position].role != Role::Ignored
            && Column::mean_estimate(columns) != Some(position)
    };
    let lacking: Vec<_> =
        (0..columns.len()).filter(is_lacking).map(|position| columns[position].name.as_str()).collect();
    let others = (!others.is_empty() && !source.is_export()).then(|| {
        format!("Left out, since the dataset has no such column: {}.", list(others.iter().map(String::as_str)))
    });
    let lacking = (!lacking.is_empty()).then(|| {
        format!("The file has no column {}: new projects lack that, and updated ones keep theirs.", list(lacking))
    });
    others.into_iter().chain(lacking).collect()
}
