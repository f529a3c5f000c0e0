//! The past half of a burn-up.

use super::Record;
use super::answer::PastPoint;
use super::record::{Day, Item, date_of};
use super::series::Window;
use crate::history::State;
use crate::stats::random::spaced;

/// The team's burn-up shows so many past days.
const SHOWN_DAYS: Day = 56;
const PAST_POINTS: usize = 30;
/// A release's starts so many days before its first finish.
const LEAD_DAYS: Day = 7;

/// Evenly spaced, with the first and the last.
fn past_days(first: Day, last: Day, most: usize) -> impl Iterator<Item = Day> {
    let between = spaced((last - first - 1).max(0) as usize, most).map(move |days| first + 1 + days as Day);
    (first < last).then_some(first).into_iter().chain(between).chain([last])
}

/// Over the last year at most.
pub fn progress(items: &[&Item], today: Day) -> Vec<PastPoint> {
    let began = items.iter().filter_map(|item| item.finished()).min().unwrap_or(today);
    let point = |day: Day| {
        let then = || items.iter().filter_map(|item| item.state_on(day));
        let [done, open] =
            [State::Finished, State::Open].map(|state| then().filter(|own| *own == state).count() as u64);
        PastPoint { date: date_of(day), done: done as i64, scope: Some(done + open) }
    };
    past_days((began - LEAD_DAYS).max(today - 365), today, PAST_POINTS.min(2 * items.len())).map(point).collect()
}

pub fn recent_work(record: &Record, window: Window, size: impl Fn(&Item) -> f64) -> Vec<PastPoint> {
    let shown = Window { first: window.first.max(window.last - SHOWN_DAYS), ..window };
    let daily = shown.daily(record.items.iter().filter_map(|item| Some((item.finished()?, size(item)))));
    let done = |day: Day| -daily[(day - shown.first + 1) as usize..].iter().sum::<f64>().round() as i64;
    past_days(shown.first, shown.last, PAST_POINTS)
        .map(|day| PastPoint { date: date_of(day), done: done(day), scope: None })
        .collect()
}
