//! Rows that only give a file its shape: an outline's summaries, or else totals.

use super::footer::Sparse;
use super::totals;
use crate::import::findings::Reason;
use crate::import::source::Source;
use crate::import::status::is_mark;
use crate::trackers::Field;

/// For each row, why it is no work. `figures` has one for each row.
pub fn no_work(source: &Source, figures: &[Option<f64>], sparse: Sparse) -> Vec<Option<Reason>> {
    let reason = |is_summary: bool| is_summary.then(|| "it is a summary of the tasks below it".into());
    let rows = &source.table.rows;
    if source.summed.is_some() {
        vec![None; rows.len()]
    } else if let Some(place) = source.export.is_summary.find(&source.table) {
        rows.iter().map(|row| reason(is_mark(row.cell(place)))).collect()
    } else if let Some(depths) = depths(source) {
        let below = depths.iter().skip(1).chain([&None]);
        depths.iter().zip(below).map(|(own, next)| reason(own.is_some() && next > own)).collect()
    } else {
        totals::find(&source.table, figures, sparse)
    }
}

/// Of each row of an outline: its level, the parts of its number, or else how far its name is indented.
fn depths(Source { table, export, .. }: &Source) -> Option<Vec<Option<usize>>> {
    let Some(place) = export.outline_level.find(table) else {
        let name = export.field(Field::Summary).find(table).filter(|_| !export.outline_level.0.is_empty())?;
        let indent = |cell: &str| cell.chars().take_while(|mark| mark.is_whitespace()).count();
        let indents: Vec<_> = table.rows.iter().map(|row| row.cells.get(name).map(indent)).collect();
        return indents.iter().any(|indent| *indent != indents[0]).then_some(indents);
    };
    let is_numbered = table.filled(place).any(|cell| cell.contains('.') && !cell.ends_with(".0"));
    // The row of the whole project is number 0, above the tasks 1, 2 and so on.
    let depth = |cell: &str| match cell {
        number if is_numbered && number != "0" => Some(number.split('.').count()),
        level => level.trim_end_matches(".0").parse().ok(),
    };
    Some(table.rows.iter().map(|row| depth(row.cell(place))).collect())
}
