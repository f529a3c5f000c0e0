//! The account of rows that were left out.

use super::{amount, count};
use crate::import::{LeftOut, Named};

/// One reason, with its rows and their effort.
pub fn left_out(LeftOut { reason, rows, effort, largest }: &LeftOut, unit: Option<&str>) -> String {
    let with_effort =
        |text: String, effort: f64| if effort > 0.0 { format!("{text} ({})", amount(effort, unit)) } else { text };
    let name =
        |Named { row, id, effort }: &Named| with_effort(id.clone().unwrap_or_else(|| format!("row {row}")), *effort);
    let named = largest.iter().map(name).collect::<Vec<_>>().join(", ");
    match rows {
        1 => format!("{named}: {reason}."),
        _ => {
            let which = if *rows == largest.len() {
                "They are"
            } else if *effort > 0.0 {
                "The largest:"
            } else {
                "The first:"
            };
            format!(
                "{}, each because {reason}. {which} {named}.",
                with_effort(format!("{} rows", count(*rows)), *effort)
            )
        }
    }
}
