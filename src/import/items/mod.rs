//! The last step: from rows and their layout to work items.

mod cells;

pub use cells::{Fields, Ids, MAX_ID_LENGTH};

use super::findings::{Findings, Named};
use super::rows::{Aside, Sorted};
use super::source::Source;
use crate::error::Error;
use crate::history::{Column, Effort, History, Role, State, WorkItem, today};
use crate::methods::stop_if_abandoned;

/// Reads `columns` from their `places` in the table. The projects come first, and then the other items.
pub fn read(
    source: &mut Source,
    Sorted { efforts, mut findings, mut aside, has_status }: Sorted,
    columns: Vec<Column>,
    places: &[Option<usize>],
) -> Result<(History, Findings), Error> {
    let (mut fields, mut ids) = (Fields::new(source, &columns, places)?, Ids::default());
    let mut items = Vec::<WorkItem>::with_capacity(efforts.len());
    for (index, row) in std::mem::take(&mut source.table.rows).into_iter().enumerate() {
        stop_if_abandoned();
        let (id, effort) = (fields.id(&row).map(str::to_owned), efforts.get(index).copied());
        match id.as_deref().map_or(Ok(()), |id| ids.claim(id, row.number)) {
            Ok(()) => items.push(WorkItem {
                id,
                state: State::Finished,
                effort,
                values: fields.values(&row),
                has_open_children: false,
                log: None,
                scope_changes: Vec::new(),
            }),
            Err(reason) => aside.push(Aside { row, amount: effort.map_or(0.0, Effort::get), reason, progress: None }),
        }
    }
    let (has_effort, today) = (Role::Target.among(&columns).is_some(), today());
    aside.sort_by_key(|aside| aside.row.number);
    for Aside { row, amount, reason, progress } in aside {
        let id = fields.id(&row);
        let refusal = progress.as_ref().and(id).and_then(|id| ids.claim(id, row.number).err());
        let item = progress
            .filter(|_| refusal.is_none())
            .map(|progress| progress.item(id.map(str::to_owned), fields.values_quietly(&row)));
        // Dates are learned from open and dropped work too, so with no effort to learn, those are not left out.
        if has_effort || item.as_ref().is_none_or(|item| item.state == State::Finished) {
            let reason = refusal.filter(|_| !has_effort).unwrap_or(reason);
            findings.skip(Named { row: row.number, id: fields.name(&row), effort: amount }, reason);
        }
        // Work whose finish date has passed is finished, even if nobody logged its effort.
        let is_dated = |item: &WorkItem| {
            !has_status && item.state == State::Open && item.days(&columns).finished.is_some_and(|day| day <= today)
        };
        items.extend(item.map(|item| if is_dated(&item) { WorkItem { state: State::Finished, ..item } } else { item }));
    }
    findings.warnings.extend(fields.warnings());
    let mut history = History { columns, items, as_of: None };
    source.summed.take().into_iter().for_each(|summed| summed.complete(&mut history, &mut findings));
    Ok((history, findings))
}
