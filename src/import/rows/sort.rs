//! Sorts a table's rows into projects, other work, and what only looks like work.

use super::footer::Sparse;
use super::judge::{has_status, progress};
use super::totals;
use crate::error::{Code, Error};
use crate::history::{Column, Effort, Value, excerpt};
use crate::import::export;
use crate::import::findings::{Findings, Reason, too_wide};
use crate::import::source::Source;
use crate::import::table::Row;
use crate::trackers::{BLANK, Progress, Standing};
use crate::values::Reading;

/// What is known once only finished projects are left in the table.
pub struct Sorted {
    /// For each row that is left.
    pub efforts: Vec<Effort>,
    pub findings: Findings,
    pub aside: Vec<Aside>,
}

/// A row that effort is not learned from.
pub struct Aside {
    pub row: Row,
    /// In its column of effort.
    pub amount: f64,
    pub reason: Reason,
    /// There is none for a row that is no work, such as a total.
    pub progress: Option<Progress>,
}

/// A later file may bring only news of open work.
#[derive(PartialEq)]
pub enum Purpose {
    First,
    Later,
}

impl Sorted {
    /// Takes the other rows out of the table, so that they have no say in what its columns are.
    pub fn out_of(source: &mut Source, position: usize, target: &Column, purpose: Purpose) -> Result<Self, Error> {
        let reading = source.reading(position, target)?;
        let mut amounts: Vec<_> =
            source.table.rows.iter().map(|row| reading.read(row.cell(position)).ok()?.number()).collect();
        let mut findings = Findings { warnings: std::mem::take(&mut source.warnings), ..Findings::default() };
        let mut totals = totals::find(&source.table, &amounts, Sparse::IsANote);
        amounts.iter_mut().zip(&totals).filter(|(_, total)| total.is_some()).for_each(|(amount, _)| *amount = None);
        let items = progress(source, &amounts, &mut findings)?;
        let (has_status, has_finished) =
            (has_status(source), items.iter().any(|item| item.standing == Standing::Finished));

        let (mut efforts, mut aside, mut unfinished) = (Vec::new(), Vec::new(), 0);
        for (index, (row, mut item)) in std::mem::take(&mut source.table.rows).into_iter().zip(items).enumerate() {
            let no_work = totals[index].take().or_else(|| source.table.is_too_wide(&row).then(too_wide));
            let is_work = no_work.is_none();
            let reason = match no_work {
                Some(reason) => reason,
                None if item.standing != Standing::Finished => item.reason().into(),
                None => match effort(reading, row.cell(position), source.is_export()) {
                    Ok(effort) => {
                        efforts.push(effort);
                        source.table.rows.push(row);
                        continue;
                    }
                    Err(reason) => reason,
                },
            };
            unfinished += usize::from(is_work && matches!(item.standing, Standing::Open | Standing::Dropped(_)));
            // With no status, work is finished only once it has an effort.
            if !has_status && item.standing == Standing::Finished {
                item.standing = Standing::Open;
            }
            aside.push(Aside { row, amount: item.spent, reason, progress: is_work.then_some(item) });
        }
        if efforts.is_empty() && (purpose == Purpose::First || unfinished == 0) {
            return Err(match aside.first() {
                _ if source.is_export() && has_finished => export::logs_no_time(),
                Some(Aside { row, .. }) if unfinished == aside.len() && source.status.is_some() => {
                    let place = source.status.unwrap_or_default();
                    let (name, example) = (&source.table.names[place], row.cell(place));
                    Code::InvalidValue
                        .because(format!("by `{name}`, no row of the file is finished"))
                        .in_column(name)
                        .remedy(
                            "done",
                            if example.is_empty() { BLANK } else { example },
                            "if that value means finished",
                        )
                }
                Some(Aside { row, reason, .. }) => Code::InvalidValue.because(format!(
                    "no row of the file can be used; on row {}, {}",
                    row.number,
                    reason.particular.as_ref().unwrap_or(&reason.general)
                )),
                None => Code::InvalidValue.because("the file has no rows below its header"),
            });
        }
        Ok(Self { efforts, findings, aside })
    }
}

fn effort(reading: Reading, text: &str, is_export: bool) -> Result<Effort, Reason> {
    let name = &reading.column.name;
    match reading.read(text) {
        Ok(Value::Missing | Value::Number(0.0)) if is_export => Err("it has no logged time".into()),
        Ok(Value::Number(amount)) => Effort::new(amount).ok_or_else(|| {
            Reason::from(format!("{name} is not above zero"))
                .namely(format!("{name} is {}, and must be above zero", excerpt(text)))
        }),
        Ok(_) => Err(format!("{name} is empty").into()),
        Err(_) => Err(Reason::from(format!("{name} is not a number"))
            .namely(format!("{name} is `{}`, which is not a number", excerpt(text)))),
    }
}
