//! Rows that only give a file its shape: an outline's summaries, or else totals.

use super::footer::Sparse;
use super::totals;
use crate::import::findings::Reason;
use crate::import::source::Source;
use crate::import::status::is_mark;
use crate::import::table::Row;

/// For each row, why it is no work. `figures` has one for each row.
pub fn no_work(source: &Source, figures: &[Option<f64>], sparse: Sparse) -> Vec<Option<Reason>> {
    let Source { table, export, .. } = source;
    let reason = "it is a summary of the tasks below it";
    let reasons = |is: &dyn Fn(usize, &Row) -> bool| {
        table.rows.iter().enumerate().map(|(index, row)| is(index, row).then(|| reason.into())).collect()
    };
    if source.summed.is_some() {
        vec![None; table.rows.len()]
    } else if let Some(place) = export.is_summary.find(table) {
        reasons(&|_, row| is_mark(row.cell(place)))
    } else if let Some(place) = export.outline_level.find(table) {
        let is_numbered = table.filled(place).any(|cell| cell.contains('.') && !cell.ends_with(".0"));
        // The row of the whole project is number 0, above the tasks 1, 2 and so on.
        let depth = |row: &Row| match row.cell(place) {
            number if is_numbered && number != "0" => Some(number.split('.').count() as f64),
            level => level.parse().ok(),
        };
        let has_children = |index: usize, row: &Row| {
            table.rows.get(index + 1).and_then(depth).zip(depth(row)).is_some_and(|(next, own)| next > own)
        };
        reasons(&has_children)
    } else {
        totals::find(table, figures, sparse)
    }
}
