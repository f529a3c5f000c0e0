//! Whether a later file is about the same work as its dataset. Ids such as 1, 2 and 3 match in any two files.

use std::collections::HashMap;

use crate::error::{Code, Result};
use crate::history::{Role, Value, WorkItem, fold, list};
use crate::import::Import;
use crate::present::count;

/// One or two projects may have been corrected from top to bottom.
const MIN_REWRITTEN: usize = 3;
/// A corrected effort seldom differs by more.
const LARGE_CORRECTION: f64 = 2.0;

/// By folded id: the place, and the item unless it has been removed.
pub type Known = HashMap<String, (i64, Option<WorkItem>)>;

pub fn folded_id(project: &WorkItem) -> Option<String> {
    project.id.as_deref().map(|id| fold(id).into_owned())
}

/// Refuses a file that plainly is not. One with only ids and efforts is always an update.
pub(super) fn check(import: &Import, known: &Known, dataset: &str) -> Result<()> {
    let Import { history, present, other_columns, .. } = import;
    let describing = history
        .columns
        .iter()
        .enumerate()
        .filter(|(_, column)| column.role.predicts() || column.role == Role::Created || column.names_projects);
    let (shared, lacking): (Vec<_>, Vec<_>) =
        describing.map(|(position, _)| position).partition(|&position| present[position]);
    let is_foreign = shared.is_empty() && !lacking.is_empty() && !other_columns.is_empty();

    let stored =
        |project| known.get(&folded_id(project)?)?.1.as_ref().filter(|stored| stored.is_project(&history.columns));
    let matched: Vec<_> = history.projects().filter_map(|project| Some((stored(project)?, project))).collect();
    let is_rewritten = |(old, new): &&(&WorkItem, &WorkItem)| {
        let compared = shared.iter().map(|&column| (&old.values[column], &new.values[column]));
        let compared: Vec<_> = compared.filter(|(old, new)| !old.is_missing() && !new.is_missing()).collect();
        let changed = compared.iter().filter(|(old, new)| !is_same(old, new)).count();
        let is_far = (new.spent() / old.spent()).ln().abs() > LARGE_CORRECTION.ln();
        let outcome = |item: &WorkItem| item.effort.ok_or_else(|| item.days(&history.columns).finished);
        is_foreign && is_far || changed > 0 && 2 * changed >= compared.len() && outcome(new) != outcome(old)
    };
    let rewritten = matched.iter().filter(is_rewritten).count();

    let why = if rewritten >= MIN_REWRITTEN && 2 * rewritten > matched.len() {
        format!(
            "it has {} of its ids, but describes {} of those quite differently",
            count(matched.len()),
            count(rewritten)
        )
    } else if is_foreign && other_columns.len() > 1 && matched.len() < history.projects().count() {
        format!("it has none of its features, and has {} instead", list(other_columns.iter().map(String::as_str)))
    } else {
        return Ok(());
    };
    Err(Code::UnrelatedFile
        .because(format!("the file seems to be about other work than `{dataset}`, so nothing was changed: {why}"))
        .remedy("confirm", "true", "if it does belong there"))
}

fn is_same(old: &Value, new: &Value) -> bool {
    old.number() == new.number()
        && old.texts().iter().map(|text| fold(text)).eq(new.texts().iter().map(|text| fold(text)))
}
