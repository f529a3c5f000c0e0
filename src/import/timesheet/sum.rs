//! Makes a table with a row for each task out of one with a row for each entry.

use std::borrow::Cow;

use super::amounts::Amounts;
use super::entries::Entries;
use super::find::find;
use super::inactivity::Inactivity;
use super::sheet::{Sheet, Summing};
use super::summed::Summed;
use super::tasks::Tasks;
use crate::error::{Code, Error};
use crate::history::{Ending, Entry, TimeLog, TimeUnit, calendar_day, fold};
use crate::import::formats::typed_number;
use crate::import::heading::Name;
use crate::import::options::Timesheet;
use crate::import::table::{Row, Table};
use crate::import::{Dialect, status};
use crate::trackers::{BLANK, Standing, Vocabulary};
use crate::values::{Decimal, is_blank, is_number, numbers};

/// The columns that the table gains.
const STARTED: &str = "Work started";
const FINISHED: &str = "Work finished";
const KEY: &str = "Task key";
/// The heading of time that is worked out from several columns.
const WORKED: &str = "Hours worked";

/// What becomes of a column.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Sum,
    First,
    /// In the unit that the time worked was found to be in.
    Estimate,
    /// Each person has their own.
    EstimateInParts,
    Latest,
    /// It keeps its first value, so that it can be asked for.
    Person,
    Blank,
}

struct Sum<'a> {
    sheet: &'a Sheet<'a>,
    tasks: Tasks,
    amounts: Amounts,
    words: Vocabulary<'a>,
}

/// Gives none if the table is no timesheet. `dialect` is what is settled so far.
pub fn add_up(
    table: &Table,
    asked: &Dialect,
    dialect: &Dialect,
    summing: Summing,
) -> Result<Option<(Table, Summed)>, Error> {
    let sheet = Sheet::new(table, asked, dialect);
    let Some((tasks, amounts)) = find(&sheet, summing)? else { return Ok(None) };
    let entries = Entries::of(&sheet, &tasks, &amounts)?;
    if let ([], Some((first, reason))) = (&entries.of_task[..], entries.left_out.first()) {
        return Err(
            Code::InvalidValue.because(format!("no row of the file can be used; on row {}, {reason}", first.row))
        );
    }
    Sum { sheet: &sheet, tasks, amounts, words: dialect.words(true) }.into_table(entries, summing).map(Some)
}

impl Sum<'_> {
    fn into_table(self, Entries { of_task, left_out }: Entries, summing: Summing) -> Result<(Table, Summed), Error> {
        let Sheet { table: entries, day, .. } = self.sheet;
        let treatments: Vec<_> = (0..entries.names.len()).map(|place| self.treatment(place)).collect();
        let has_status = treatments.contains(&Treatment::Latest) || self.words.asked(BLANK) == Some(Standing::Finished);
        let ending = if has_status || day.is_none() { Ending::Timesheet } else { Ending::Inactivity };
        let is_running_total = day.is_some() && self.sheet.names[self.amounts.times.place].is_effort_so_far();
        let log = |entries: &Vec<(usize, Entry)>| {
            let mut entries: Vec<_> = entries.iter().map(|(_, entry)| *entry).collect();
            entries.sort_by(Entry::order);
            TimeLog { entries, ending, is_running_total, tracked: None }
        };
        let logs: Vec<_> = of_task.iter().map(log).collect();
        let as_of = summing.as_of.map(|day| day.to_epoch_days());
        let inactivity = (ending == Ending::Inactivity).then(|| Inactivity::of(logs.iter(), as_of)).flatten();
        let ids: Vec<_> = of_task.iter().map(|rows| self.tasks.id(self.sheet, rows[0].0)).collect();
        let is_own_id = self.tasks.holds_keys(self.sheet) && self.tasks.levels.len() == 1;

        let mut table = Table::default();
        table.semicolons = entries.semicolons;
        for (place, name) in entries.names.iter().enumerate() {
            let is_derived = place == self.amounts.times.place && self.amounts.times.are_derived;
            let name = if is_derived { WORKED } else { name };
            // Tempo has some columns twice.
            let is_taken =
                table.position(name).is_some() || [STARTED, FINISHED, KEY].iter().any(|own| fold(own) == fold(name));
            table.add_column(&if is_taken { format!("{name} (column {})", place + 1) } else { name.to_owned() })?;
        }
        let finished = day.map(|_| table.add_column(STARTED).and_then(|_| table.add_column(FINISHED))).transpose()?;
        let id = if is_own_id { self.tasks.place() } else { table.add_column(KEY)? };
        for ((rows, log), key) in of_task.iter().zip(&logs).zip(&ids) {
            let rows = rows.iter().map(|(index, _)| &entries.rows[*index]);
            let own = treatments.iter().enumerate().map(|(place, treatment)| match place == id {
                true => key.into(),
                false => self.cell(place, *treatment, rows.clone(), log),
            });
            let last = log.last_day().filter(|_| inactivity.is_none_or(|inactivity| inactivity.has_ended(log)));
            let spelled =
                |day: Option<i32>| day.map(|day| calendar_day(day.into()).to_string()).unwrap_or_default().into();
            let days = [log.first_day(), last].map(spelled).into_iter().filter(|_| day.is_some());
            let cells = own.chain(days).chain((!is_own_id).then(|| key.into())).collect();
            table.add_row(Row { number: rows.map(|row| row.number).min().unwrap_or_default(), cells })?;
        }

        let why_unused = |(place, treatment): (usize, &Treatment)| match treatment {
            Treatment::Person => Some((place, "it names people")),
            Treatment::Blank => Some((place, "it tells of single entries, and not of their task")),
            _ => None,
        };
        let summed = Summed {
            timesheet: self.timesheet(),
            id,
            amount: self.amounts.times.place,
            title: Some(self.tasks.place()).filter(|&place| !is_own_id && treatments[place] == Treatment::First),
            status: inactivity.and(finished),
            unused: treatments.iter().enumerate().filter_map(why_unused).collect(),
            note: self.note(&logs, inactivity, summing),
            in_seconds: self.amounts.times.bare_unit.is_some(),
            logs: ids.iter().map(|id| fold(id).into_owned()).zip(logs).collect(),
            left_out,
        };
        Ok((table, summed))
    }

    fn treatment(&self, place: usize) -> Treatment {
        let (Sheet { table, names, dialect, .. }, codes) = (self.sheet, &self.tasks.codes);
        let name: &Name = &names[place];
        let is_named_status = dialect.status.as_ref().is_some_and(|status| table.position(status) == Some(place));
        // The status of a project's tasks is not the project's.
        let is_of_other_work = || !names[self.tasks.place()].is_task() && !codes.settles(table, place);
        match () {
            () if place == self.amounts.times.place => Treatment::Sum,
            () if is_named_status || status::says_how_far(table, place, self.words) && !is_of_other_work() => {
                Treatment::Latest
            }
            () if self.tasks.levels.iter().any(|(own, _)| *own == place) => Treatment::First,
            () if self.sheet.people.contains(&place) => Treatment::Person,
            () if name.is_estimate() && codes.settles(table, place) => Treatment::Estimate,
            () if name.is_estimate() && self.sheet.day.is_none() && names[self.tasks.place()].is_task() => {
                Treatment::EstimateInParts
            }
            () if name.is_of_an_entry() || name.is_note() || name.is_time_worked() || name.is_status() => {
                Treatment::Blank
            }
            () if codes.settles(table, place) => Treatment::First,
            () => Treatment::Blank,
        }
    }

    fn cell<'r>(
        &self,
        place: usize,
        treatment: Treatment,
        rows: impl DoubleEndedIterator<Item = &'r Row>,
        log: &TimeLog,
    ) -> Cow<'r, str> {
        let mut filled = rows.map(|row| row.cell(place)).filter(|cell| !is_blank(cell));
        match (treatment, self.amounts.times.bare_unit.map(TimeUnit::seconds)) {
            (Treatment::Sum, Some(_)) => self.figure(log.total(), "s").into(),
            (Treatment::Sum, None) => self.figure(log.total(), "").into(),
            (Treatment::Estimate, Some(scale @ ..=1.0)) if self.sheet.names[place].time_unit().is_none() => {
                let cell = filled.next().unwrap_or_default();
                numbers::parse(cell, self.amounts.times.decimal)
                    .map_or(cell.into(), |figure| self.figure(figure * scale, "s").into())
            }
            (Treatment::EstimateInParts, _) => {
                let decimal = self.amounts.times.decimal;
                self.figure(filled.filter_map(|cell| numbers::parse(cell, decimal)).sum(), "").into()
            }
            (Treatment::Latest, _) => filled.next_back().unwrap_or_default().into(),
            (Treatment::Blank, _) => "".into(),
            _ => filled.next().unwrap_or_default().into(),
        }
    }

    /// Spelled as the file's own figures are, and without the noise that adding leaves in the last digits.
    fn figure(&self, value: f64, unit: &str) -> String {
        let figure = typed_number(&((value.max(0.0) * 1e6).round() / 1e6).to_string()).into_owned() + unit;
        if self.amounts.times.decimal == Decimal::Comma { figure.replace('.', ",") } else { figure }
    }

    fn timesheet(&self) -> Timesheet {
        let name = |&place: &usize| self.sheet.table.names[place].clone();
        Timesheet {
            group_by: self.tasks.levels.iter().map(|(place, _)| name(place)).collect(),
            by_key: self.tasks.is_by_key(),
            amount: name(&self.amounts.times.place),
            day: self.sheet.day.as_ref().map(name),
            bare_unit: self.amounts.times.bare_unit,
            repeats_totals: self.amounts.is_whole,
            is_joined: false,
        }
    }

    /// Says each thing that was settled without asking.
    fn note(&self, logs: &[TimeLog], inactivity: Option<Inactivity>, summing: Summing) -> String {
        let (Sheet { table, names, day, dialect, .. }, times) = (self.sheet, &self.amounts.times);
        let rows: usize = logs.iter().map(|log| log.entries.len()).sum();
        let key = if self.tasks.is_by_key() && !self.tasks.holds_keys(self.sheet) { "the key in " } else { "" };
        let is_first = dialect.timesheet.is_none() && !summing.may_join;
        let (by, advice) = (
            &table.names[self.tasks.place()],
            if is_first { "; `group_by=NAME` adds them up by another column" } else { "" },
        );
        let is_guessed = names[times.place].time_unit().is_none() && table.filled(times.place).take(1).any(is_number);
        let first_day = logs.iter().filter_map(TimeLog::first_day).min().filter(|_| is_first);
        let unread = self.sheet.named(Name::is_day_worked).next().filter(|_| day.is_none());
        let sentences = [
            Some(format!("{rows} rows were added up by {key}`{by}`, into {} items{advice}.", logs.len())),
            times
                .bare_unit
                .filter(|_| is_guessed)
                .map(|unit| format!("The figures of `{}` are taken as {unit}.", table.names[times.place])),
            unread.map(|place| {
                format!("`{}` holds no whole dates, so it cannot show which items are still open.", table.names[place])
            }),
            first_day
                .map(|first| format!("Work that began before {} lacks its earlier time.", calendar_day(first.into()))),
            inactivity.filter(|_| is_first).map(|inactivity| inactivity.to_string()),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
