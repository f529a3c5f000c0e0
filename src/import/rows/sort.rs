//! Sorts a table's rows into projects, other work, and what only looks like work.

use super::footer::Sparse;
use super::judge::{has_status, progress};
use super::structure;
use crate::error::{Code, Error};
use crate::history::{Column, Effort, Role, Value, excerpt};
use crate::import::export;
use crate::import::findings::{Findings, Reason, only_units, too_wide};
use crate::import::source::Source;
use crate::import::table::{Row, Table};
use crate::trackers::{BLANK, Progress, Standing, UNLOGGED};
use crate::values::Reading;

/// What is known once only finished projects are left in the table.
pub struct Sorted {
    /// For each row that is left, unless the history has no effort.
    pub efforts: Vec<Effort>,
    pub findings: Findings,
    pub aside: Vec<Aside>,
    /// Without one, a row with no effort is taken to be open.
    pub has_status: bool,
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
    /// Takes the other rows out of the table, so that they have no say in what its columns are. The `target` is the
    /// effort, or else the finish date.
    pub fn out_of(source: &mut Source, position: usize, target: &Column, purpose: Purpose) -> Result<Self, Error> {
        let reading = source.reading(position, target)?;
        let finish = (target.role == Role::Date).then_some(position);
        let amount = |row: &Row| reading.read(row.cell(position)).ok()?.number().filter(|_| finish.is_none());
        let mut amounts: Vec<_> = source.table.rows.iter().map(amount).collect();
        let mut findings = Findings { warnings: std::mem::take(&mut source.warnings), ..Findings::default() };
        let mut totals = structure::no_work(source, &amounts, Sparse::IsANote);
        amounts.iter_mut().zip(&totals).filter(|(_, total)| total.is_some()).for_each(|(amount, _)| *amount = None);
        let items = progress(source, &amounts, finish, &mut findings)?;
        if source.is_export() && finish.is_none() {
            findings
                .warn_of_unlogged(items.iter().zip(&totals).filter(|(_, total)| total.is_none()).map(|(item, _)| item));
        }
        let (has_status, has_finished) =
            (has_status(source), items.iter().any(|item| item.standing == Standing::Finished));

        let (mut efforts, mut aside, mut unfinished) = (Vec::new(), Vec::new(), 0);
        for (index, (row, mut item)) in std::mem::take(&mut source.table.rows).into_iter().zip(items).enumerate() {
            let no_work = totals[index].take().or_else(|| source.table.is_too_wide(&row).then(too_wide));
            let no_work = no_work.or_else(|| is_remark(&source.table, &row, index, finish));
            let is_work = no_work.is_none();
            let reason = match no_work {
                Some(reason) => reason,
                None if item.standing != Standing::Finished => item.reason().into(),
                None => match outcome(reading, row.cell(position), source.is_export()) {
                    Ok(effort) => {
                        // Less any that is its children's.
                        efforts.extend(effort.and(item.effort()));
                        source.table.rows.push(row);
                        continue;
                    }
                    Err(reason) => reason,
                },
            };
            unfinished += usize::from(is_work && matches!(item.standing, Standing::Open | Standing::Dropped(_)));
            // With no status, work is finished only once it has an outcome. A mistyped date is still one; `TBD` is not.
            if !has_status
                && item.standing == Standing::Finished
                && finish.is_none_or(|place| !row.cell(place).contains(char::is_numeric))
            {
                item.standing = Standing::Open;
            }
            aside.push(Aside { row, amount: item.spent, reason, progress: is_work.then_some(item) });
        }
        if source.table.rows.is_empty() && (purpose == Purpose::First || unfinished == 0) {
            return Err(match aside.first() {
                _ if source.is_export() && has_finished && finish.is_none() => export::logs_no_time(),
                _ if source.summed.as_ref().is_some_and(|summed| summed.status.is_some()) => Code::Ambiguous
                    .because("every task was worked on in the timesheet's last days, so none may be finished")
                    .remedy("done", BLANK, "if they all are")
                    .remedy("group_by", "", "to add the entries up by something narrower"),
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
                Some(Aside { row, reason, .. }) => Code::InvalidValue
                    .because(format!("no row of the file can be used; on row {}, {reason}", row.number)),
                None => Code::InvalidValue.because("the file has no rows below its header"),
            });
        }
        Ok(Self { efforts, findings, aside, has_status })
    }
}

/// A row of units below the header, or a lone note in a table of dates, would otherwise be taken for open work.
fn is_remark(table: &Table, row: &Row, index: usize, finish: Option<usize>) -> Option<Reason> {
    if table.lists_units(index, row) {
        return Some(only_units());
    }
    let is_lone = |place: usize| table.names.len() > 2 && row.cell(place).is_empty() && row.filled().count() == 1;
    finish.is_some_and(is_lone).then(|| "it has just one cell, as a note or a heading does".into())
}

/// A finished row's effort. There is none if it is read for its date.
fn outcome(reading: Reading, text: &str, is_export: bool) -> Result<Option<Effort>, Reason> {
    let (name, is_date) = (&reading.column.name, reading.column.role == Role::Date);
    match reading.read(text) {
        Ok(Value::Number(_)) if is_date => Ok(None),
        Ok(_) if is_date => Err(format!("it is finished but has no {name}, and so says nothing of the pace").into()),
        Err(_) if is_date => Err(Reason::from(format!("{name} is not a date"))
            .namely(format!("{name} is `{}`, which is not a date", excerpt(text)))),
        Ok(Value::Missing | Value::Number(0.0)) if is_export => Err(UNLOGGED.into()),
        Ok(Value::Number(amount)) => Effort::new(amount).map(Some).ok_or_else(|| {
            Reason::from(format!("{name} is not above zero"))
                .namely(format!("{name} is {}, and must be above zero", excerpt(text)))
        }),
        Ok(_) => Err(format!("{name} is empty").into()),
        Err(_) => Err(Reason::from(format!("{name} is not a number"))
            .namely(format!("{name} is `{}`, which is not a number", excerpt(text)))),
    }
}
