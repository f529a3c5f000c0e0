//! What each row of a timesheet adds to its task.

use super::codes::Codes;
use super::sheet::Sheet;
use super::tasks::Tasks;
use super::times::{Times, candidates};
use crate::error::{Code, Error};

/// Two columns hold the same time if their sums differ by no more than rounding would explain.
const ROUNDING: f64 = 0.01;

pub struct Amounts {
    pub times: Times,
    /// Whether each task's first row has all of its time.
    pub is_whole: bool,
}

/// What a figure is that each of a task's rows repeats, where no other column shows it.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeated {
    Total,
    Part,
    InDoubt,
}

impl Amounts {
    /// Each row of a task may repeat the task's total. `narrowest` gives those tasks, even if the file is added up by project.
    pub fn find(sheet: &Sheet, target: Option<usize>, narrowest: &Tasks, repeated: Repeated) -> Result<Self, Error> {
        let tasks = &narrowest.codes;
        let mut places = candidates(sheet);
        places.extend(target.filter(|target| !places.contains(target)));
        let read = places.into_iter().map(|place| Times::read(sheet, place)).collect::<Result<Vec<_>, _>>()?;
        let (totals, parts): (Vec<_>, Vec<_>) = read.into_iter().partition(|times| repeat_in(sheet, times, tasks));
        let is_wanted = |times: &Times| target.is_none_or(|target| target == times.place);
        let (mut settled, in_parts) = (Vec::new(), |times| Self { times, is_whole: false });
        for total in totals.into_iter().filter(is_wanted) {
            let once = counted_once(&total, tasks);
            match parts.iter().find(|part| agree(part, &once)) {
                // A later file may bring another person's part.
                Some(part) => settled.push(in_parts(Times { values: part.in_terms_of(&total), ..total })),
                None if target.is_none() && !parts.is_empty() => {}
                None if repeated == Repeated::Part => settled.push(in_parts(total)),
                None if repeated == Repeated::Total => settled.push(Self { times: once, is_whole: true }),
                None => return Err(doubt(sheet, &total, narrowest)),
            }
        }
        settled.extend(parts.into_iter().filter(is_wanted).map(in_parts));
        if !settled.is_empty() && settled.iter().all(|other| agree(&other.times, &settled[0].times)) {
            // Of `Duration (h)` and `Duration (decimal)`, the first is not rounded.
            return Ok(settled.swap_remove(0));
        }
        let names = settled.iter().map(|amounts| sheet.table.names[amounts.times.place].as_str());
        Err(match settled.len() {
            0 => Code::Ambiguous.because("no heading says which column is to be added up").remedy(
                "target",
                "",
                "to say which",
            ),
            _ => Code::Ambiguous.because("more than one column could hold the time worked").choose("target", names),
        })
    }
}

/// Whether every task that has several rows has one figure in them all, and that is not just everyone's working day.
fn repeat_in(sheet: &Sheet, Times { values, place, .. }: &Times, tasks: &Codes) -> bool {
    let (repeated, varying) = tasks.varying(|first, row| values[first] != values[row]);
    let mut figures = values.iter().flatten();
    let differ = figures.next().is_some_and(|first| figures.any(|other| other != first));
    repeated > 0 && varying == 0 && differ && !sheet.names[*place].is_of_a_person()
}

fn counted_once(times: &Times, tasks: &Codes) -> Times {
    let mut values = times.values.clone();
    tasks.repeats().for_each(|(.., row)| values[row] = Some(0.0));
    Times { values, ..*times }
}

fn agree(one: &Times, other: &Times) -> bool {
    let [own, theirs] = [&one.in_terms_of(other), &other.values].map(|values| values.iter().flatten().sum::<f64>());
    (own - theirs).abs() <= ROUNDING * theirs.abs()
}

fn doubt(sheet: &Sheet, total: &Times, tasks: &Tasks) -> Error {
    let [name, task] = [total.place, tasks.place()].map(|place| &sheet.table.names[place]);
    Code::Ambiguous
        .because(format!("a task has a row for each person, and each of those rows has the same `{name}`"))
        .in_column(name)
        .remedy("id", task, "if that is the whole task's")
        .remedy("group_by", task, "if it is each person's part")
}
