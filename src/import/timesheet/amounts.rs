//! Which column of a timesheet holds the time worked, and what each row adds to its task.

use super::codes::Codes;
use super::sheet::Sheet;
use super::tasks::Tasks;
use crate::error::{Code, Error};
use crate::history::{Column, Kind, Role, TimeUnit, currency};
use crate::import::heading::Name;
use crate::import::status::mostly;
use crate::stats::summary::{quantile, sorted};
use crate::values::{Decimal, is_duration, is_number, numbers, seconds};

const CALENDAR_DAY: f64 = 86_400.0;
/// Two columns hold the same time if their sums differ by no more than rounding would explain.
const ROUNDING: f64 = 0.01;

pub struct Amounts {
    pub place: usize,
    /// For each row.
    pub values: Vec<Option<f64>>,
    /// The seconds that a bare number stands for. The values are in seconds, unless there is none.
    pub scale: Option<f64>,
    pub decimal: Decimal,
    /// Whether each task's first row has all of its time.
    pub is_whole: bool,
}

/// What a figure is that each of a task's rows repeats, where no other column shows it.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeated {
    IsTheTotal,
    IsEachRows,
    IsInDoubt,
}

/// The columns that may hold it. Time that was billed or rounded counts only if there is no other.
pub fn candidates(sheet: &Sheet) -> Vec<usize> {
    let holds_amounts =
        |&place: &usize| mostly(&sheet.table.sample(place), |cell| is_number(cell) || is_duration(cell));
    let (billed, worked): (Vec<_>, _) =
        sheet.named(Name::is_time_worked).filter(holds_amounts).partition(|&place| sheet.names[place].is_billing());
    if worked.is_empty() { billed } else { worked }
}

/// Whether nearly every figure of the column could be worked in the day or the week that its row is for.
pub fn fit_their_days(sheet: &Sheet, place: usize) -> bool {
    let days = if sheet.day.is_some_and(|day| sheet.names[day].is_week()) { 7.0 } else { 1.0 };
    let scale = scale(sheet, place).unwrap_or(TimeUnit::Minutes.seconds());
    let length =
        |cell: &&str| numbers::parse_either(cell).map(|number| number * scale).or(seconds(cell, Decimal::Point));
    quantile(&sorted(sheet.table.sample(place).iter().filter_map(length)), 0.95) <= days * CALENDAR_DAY
}

/// By the column's name or, in a timesheet with days, by the one unit in which its figures make working days.
fn scale(sheet: &Sheet, place: usize) -> Option<f64> {
    let (name, cells) = (&sheet.names[place], sheet.table.sample(place));
    if !name.is_time_worked() && !cells.iter().any(|cell| is_duration(cell)) || is_money(sheet, place) {
        return None;
    }
    let figures = sorted(cells.iter().filter_map(|cell| numbers::parse_either(cell)).filter(|figure| *figure > 0.0));
    let by_figures = || match (quantile(&figures, 0.25), quantile(&figures, 0.95)) {
        _ if figures.is_empty() => Some(TimeUnit::Hours.seconds()),
        _ if sheet.day.is_none() => None,
        (_, ..=24.0) => Some(TimeUnit::Hours.seconds()),
        (600.0.., ..=CALENDAR_DAY) => Some(1.0),
        (CALENDAR_DAY.., _) => Some(1e-3),
        _ => None,
    };
    name.time_unit().map(TimeUnit::seconds).or_else(by_figures)
}

fn is_money(sheet: &Sheet, place: usize) -> bool {
    sheet.names[place].is_money()
        || currency::is_money(Some(&sheet.table.names[place])) && !sheet.names[place].is_effort()
}

impl Amounts {
    /// `narrowest` is what the file itself has a row for each person of, whatever it is added up by. Each of those rows may
    /// repeat the total.
    pub fn find(sheet: &Sheet, target: Option<usize>, narrowest: &Tasks, repeated: Repeated) -> Result<Self, Error> {
        let tasks = &narrowest.codes;
        let mut places = candidates(sheet);
        places.extend(target.filter(|target| !places.contains(target)));
        let read = places.into_iter().map(|place| Self::read(sheet, place));
        let (totals, parts): (Vec<_>, Vec<_>) =
            read.collect::<Result<Vec<_>, _>>()?.into_iter().partition(|amounts| amounts.repeat_in(sheet, tasks));
        let mut settled = Vec::new();
        for total in totals.into_iter().filter(|total| target.is_none_or(|target| target == total.place)) {
            let first_only = total.counted_once(tasks);
            match parts.iter().find(|part| part.agrees_with(&first_only)) {
                // A later file may bring another person's part.
                Some(part) => settled.push(Self { values: part.in_terms_of(&total), ..total }),
                None if target.is_none() && !parts.is_empty() => {}
                None if repeated == Repeated::IsEachRows => settled.push(total),
                None if repeated == Repeated::IsTheTotal => settled.push(first_only),
                None => return Err(total.doubt(sheet, narrowest)),
            }
        }
        settled.extend(parts.into_iter().filter(|part| target.is_none_or(|target| target == part.place)));
        if settled.iter().all(|other| other.agrees_with(&settled[0])) && !settled.is_empty() {
            // Of `Duration (h)` and `Duration (decimal)`, the first is not rounded.
            return Ok(settled.swap_remove(0));
        }
        let names = settled.iter().map(|amounts| sheet.table.names[amounts.place].as_str());
        Err(match settled.len() {
            0 => Code::Ambiguous.because("no heading says which column is to be added up").remedy(
                "target",
                "",
                "to say which",
            ),
            _ => Code::Ambiguous.because("more than one column could hold the time worked").choose("target", names),
        })
    }

    fn read(sheet: &Sheet, place: usize) -> Result<Self, Error> {
        let column = Column {
            money: is_money(sheet, place),
            ..Column::new(&sheet.table.names[place], Kind::Number, Role::Target)
        };
        let (reading, scale) = (sheet.reading(place, &column)?, scale(sheet, place));
        let value = |cell: &str| match reading.read(cell) {
            Ok(value) => Some(value.number()? * scale.unwrap_or(1.0)),
            Err(_) => seconds(cell, reading.decimal).filter(|_| scale.is_some()),
        };
        let Codes { of_row, first_rows } = Codes::of(sheet.table, place);
        let distinct: Vec<_> = first_rows.iter().map(|&row| value(sheet.table.rows[row].cell(place))).collect();
        let values = of_row.into_iter().map(|code| distinct[code? as usize]).collect();
        Ok(Self { place, values, scale, decimal: reading.decimal, is_whole: false })
    }

    /// Whether every task that has several rows has one figure in them all, and that is not just everyone's working day.
    fn repeat_in(&self, sheet: &Sheet, tasks: &Codes) -> bool {
        let (repeated, varying) = tasks.varying(|first, row| self.values[first] != self.values[row]);
        let mut figures = self.values.iter().flatten();
        let differ = figures.next().is_some_and(|first| figures.any(|other| other != first));
        repeated > 0 && varying == 0 && differ && !sheet.names[self.place].is_of_a_person()
    }

    fn counted_once(&self, tasks: &Codes) -> Self {
        let mut values = self.values.clone();
        tasks.repeats().for_each(|(.., row)| values[row] = Some(0.0));
        Self { values, is_whole: true, ..*self }
    }

    /// In seconds if both have a unit, or else as they are written.
    fn in_terms_of(&self, other: &Self) -> Vec<Option<f64>> {
        let factor = match (self.scale, other.scale) {
            (Some(own), None) => own.recip(),
            (None, Some(theirs)) => theirs,
            _ => 1.0,
        };
        self.values.iter().map(|value| Some((*value)? * factor)).collect()
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let [own, theirs] =
            [&self.in_terms_of(other), &other.values].map(|values| values.iter().flatten().sum::<f64>());
        (own - theirs).abs() <= ROUNDING * theirs.abs()
    }

    fn doubt(&self, sheet: &Sheet, tasks: &Tasks) -> Error {
        let [name, task] = [self.place, tasks.place()].map(|place| &sheet.table.names[place]);
        Code::Ambiguous
            .because(format!("a task has a row for each person, and each of those rows has the same `{name}`"))
            .in_column(name)
            .remedy("id", task, "if that is the whole task's")
            .remedy("group_by", task, "if it is each person's part")
    }
}
