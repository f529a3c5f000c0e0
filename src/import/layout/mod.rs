//! The layout: each column's kind and role. The user's options come first, then what a tracker's export is
//! known to hold, then what names and cells show.

mod giveaways;
mod groups;
mod identities;
mod keys;
mod kinds;
mod open_work;
mod plan;
mod target;

use plan::Plan;
pub use target::{Target, finish_dates};

use super::heading::Name;
use super::rows::Sorted;
use super::source::Source;
use super::{Findings, Options, export};
use crate::error::Error;
use crate::history::{Column, Role};

/// Whether a cell could be in the header of a file whose target is not named.
pub fn could_head_a_history(cell: &str) -> bool {
    cell.len() < 60 && Name::of(cell).is_effort() && !cell.starts_with(|mark: char| mark.is_ascii_digit())
        || export::is_heading(cell)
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
    };
    let has_effort = target.1.role == Role::Target;
    plan.decided[target.0] = Some(if has_effort { "target" } else { "date" });
    plan.columns[target.0] = target.1;
    plan.follow_options(options)?;
    if source.is_export() {
        plan.follow_export();
    }
    plan.set_aside_the_empty();
    plan.find_dates();
    plan.find_names(&sorted.efforts);
    if has_effort {
        plan.find_estimate(&sorted.efforts);
    }
    plan.find_giveaways(&sorted.efforts);
    if has_effort {
        plan.find_sprints();
    }
    plan.find_groups(&sorted.aside);
    plan.find_points(options.points.as_deref())?;
    plan.question_what_is_finished()?;
    Ok(plan.columns)
}

/// Finds the columns of a history in a later file. Also names the file's other columns.
pub fn locate(
    source: &Source,
    columns: &[Column],
    findings: &mut Findings,
) -> Result<(Vec<Option<usize>>, Vec<String>), Error> {
    let table = &source.table;
    let places = columns.iter().map(|column| match source.locate(column, columns) {
        None if column.role == Role::Id => table.require("id", &column.name).map(Some),
        place => Ok(place),
    });
    let places = places.collect::<Result<Vec<_>, _>>()?;
    let is_other = |place: usize| !places.contains(&Some(place)) && source.status != Some(place);
    let others = table.names.iter().enumerate().filter(|(place, name)| !name.is_empty() && is_other(*place));
    let others: Vec<_> = others.map(|(_, name)| name.clone()).collect();
    for name in others.iter().filter(|_| !source.is_export()) {
        findings.warn(format!("Column `{name}` is left out: the dataset has no such column."));
    }
    for (column, _) in
        columns.iter().zip(&places).filter(|(column, place)| place.is_none() && column.role != Role::Ignored)
    {
        findings.warn(format!(
            "The file has no column `{}`: new projects lack it, and updated ones keep theirs.",
            column.name
        ));
    }
    Ok((places, others))
}
