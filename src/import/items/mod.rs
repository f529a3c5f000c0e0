//! The last step: from rows and their layout to work items.

mod cells;

pub use cells::{Fields, Ids, MAX_ID_LENGTH};

use super::findings::{Findings, Named};
use super::rows::{Aside, Sorted};
use super::source::Source;
use crate::error::Error;
use crate::history::{Column, History, Project, WorkItem};

/// Reads `columns` from their `places` in the table. The projects come first, and then the other items.
pub fn read(
    source: &mut Source,
    Sorted { efforts, mut findings, mut aside }: Sorted,
    columns: Vec<Column>,
    places: &[Option<usize>],
) -> Result<(History, Findings), Error> {
    let (mut fields, mut ids) = (Fields::new(source, &columns, places)?, Ids::default());
    let mut items = Vec::<WorkItem>::with_capacity(efforts.len());
    for (row, effort) in std::mem::take(&mut source.table.rows).into_iter().zip(efforts) {
        let id = fields.id(&row).map(str::to_owned);
        match id.as_deref().map_or(Ok(()), |id| ids.claim(id, row.number)) {
            Ok(()) => items.push(Project { id, effort, values: fields.values(&row) }.into()),
            Err(reason) => aside.push(Aside { row, amount: effort.get(), reason, progress: None }),
        }
    }
    aside.sort_by_key(|aside| aside.row.number);
    for Aside { row, amount, reason, progress } in aside {
        let id = fields.id(&row);
        let progress = progress.filter(|_| id.is_none_or(|id| ids.claim(id, row.number).is_ok()));
        items.extend(progress.map(|progress| progress.item(id.map(str::to_owned), fields.values_quietly(&row))));
        findings.skip(Named { row: row.number, id: fields.name(&row), effort: amount }, reason);
    }
    findings.warnings.extend(fields.warnings());
    Ok((History { columns, items }, findings))
}
