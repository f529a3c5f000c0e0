//! A burn-up, drawn in text.

use chrono::{Days, NaiveDate};

use super::short;
use crate::present::percent;
use crate::schedule::Schedule;
use crate::schedule::answer::BurnUp;

const WIDTH: u64 = 64;
const HEIGHT: i64 = 10;

/// There is none unless a burn-up was asked for.
pub fn picture(schedule: &Schedule, level: f64) -> Option<String> {
    let BurnUp { past, future, goal } = schedule.burn_up.as_ref()?;
    let (first, last) = (past.first().map_or(schedule.as_of, |point| point.date), future.last()?);
    let (days, top) = ((last.date - first).num_days().max(1) as u64, last.upper.max(1) as i64);
    let column_of = |date: NaiveDate| ((date - first).num_days() as u64 * WIDTH).div_ceil(days);
    let bottom = past.first().map_or(0, |point| point.done.min(0));
    let height = |done: i64| ((done - bottom) * HEIGHT + (top - bottom) / 2) / (top - bottom);
    let line_of = |done: u64| height(done as i64);
    let finish = schedule.finish.as_ref().and_then(|finish| Some((line_of((*goal)?), column_of(finish.estimate?))));
    let deadline = schedule.by.first().map(|by| column_of(by.date));
    let mark = |line: i64, column: u64| {
        let date = first + Days::new(column * days / WIDTH);
        let done = past.iter().rfind(|point| point.date <= date).filter(|_| date <= schedule.as_of);
        match future.iter().rfind(|point| point.date <= date).filter(|_| done.is_none()) {
            _ if finish == Some((line, column)) => '◆',
            _ if done.is_some_and(|point| height(point.done) == line) => '●',
            Some(point) if line_of(point.estimate) == line => '•',
            _ if deadline == Some(column) => '│',
            Some(point) if (line_of(point.lower)..=line_of(point.upper)).contains(&line) => '░',
            _ => ' ',
        }
    };
    let margin = top.to_string().len();
    let lines = (0..=HEIGHT).rev().map(|line| {
        let mut labels = [*goal, Some(top as u64), Some(0)].into_iter().flatten();
        let label = labels.find(|done| line_of(*done) == line).map(|done| done.to_string()).unwrap_or_default();
        format!("{label:>margin$} ┤{}", (0..=WIDTH).map(|column| mark(line, column)).collect::<String>().trim_end())
    });
    let (from, to) = (short(Some(first)), short(Some(last.date)));
    let axis = format!("{:margin$}  {from}{to:>rest$}", "", rest = WIDTH as usize + 1 - from.len());
    let keys = [
        past.first().map(|_| "● done".into()),
        Some(format!("• probably   ░ {} range", percent(level))),
        goal.map(|_| "◆ finish".into()),
        deadline.map(|_| "│ deadline".into()),
    ];
    let legend = format!("{:margin$}  {}", "", keys.into_iter().flatten().collect::<Vec<String>>().join("   "));
    Some(lines.chain([axis, legend]).collect::<Vec<_>>().join("\n"))
}
