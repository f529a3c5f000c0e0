//! Reads an answer's dates, counts and odds off one outlook, so that they cannot disagree.

use chrono::{Days, NaiveDate};
use rayon::prelude::*;

use super::answer::{
    BurnUp, ByDate, Count, CountRange, DateQuantile, DateRange, Finish, Fits, FuturePoint, ItemDates, Odds, PastPoint,
    Schedule,
};
use super::calendar::{Calendar, WorkingWeek};
use super::clock::Clock;
use super::grid::{Moment, first_passing};
use super::outlook::{Capacity, Efforts, Outlook};
use super::question::Question;
use super::record::Day;
use crate::error::{Code, Result};
use crate::methods::stop_if_abandoned;

const BURN_UP_POINTS: u64 = 40;
/// A burn-up looks at least this many days ahead. It looks the second number ahead if it has no date to go by.
const BURN_UP_DAYS: (u64, u64) = (7, 90);

pub struct Reader<'a> {
    question: &'a Question,
    pub clock: Clock,
}

impl<'a> Reader<'a> {
    pub fn new(question: &'a Question, calendar: &Calendar, today: Day) -> Result<Self> {
        let clock = Clock::new(calendar, today, &question.days_off, &question.team);
        let (first, last) = (clock.today(), clock.last_day());
        match question.by.iter().find(|date| !(first..=last).contains(date)) {
            Some(date) if *date < first => {
                Err(format!("`by` is {date}, which is before {first}, the day that forecasts run from"))
            }
            Some(date) => Err(format!("`by` is {date}, and forecasts reach only three years ahead, to {last}")),
            None => Ok(Self { question, clock }),
        }
        .map_err(|cause| Code::InvalidValue.because(cause).in_parameter("by"))
    }

    pub fn whole(&self, outlook: &dyn Outlook) -> Schedule {
        let has_end = outlook.finished_by(Moment::at(0.0)).is_some();
        let by_date = |&date: &NaiveDate| {
            let at = self.clock.at(date);
            stop_if_abandoned();
            let done = self.count(|probabilities| outlook.done_by(at, probabilities));
            ByDate { date, probability: outlook.finished_by(at), done, fits: None }
        };
        stop_if_abandoned();
        Schedule {
            as_of: self.clock.today(),
            finish: has_end.then(|| self.finish(|at| outlook.finished_by(at).unwrap_or(0.0))),
            by: self.question.by.par_iter().map(by_date).collect(),
            ..Schedule::default()
        }
    }

    pub fn with_items(&self, outlook: &dyn Outlook, ids: Vec<Option<String>>) -> Schedule {
        let item = |(place, id): (usize, Option<String>)| {
            stop_if_abandoned();
            let odds = |&date: &NaiveDate| Odds { date, probability: outlook.item_by(place, self.clock.at(date)) };
            let finish = self.finish(|at| outlook.item_by(place, at));
            ItemDates { id, finish, by: self.question.by.iter().map(odds).collect(), ever: None, stale: false }
        };
        Schedule { items: ids.into_par_iter().enumerate().map(item).collect(), ..self.whole(outlook) }
    }

    /// For items that are done in their order.
    pub fn in_order(&self, outlook: &dyn Outlook, ids: Vec<Option<String>>) -> Schedule {
        let (count, mut schedule) = (ids.len(), self.with_items(outlook, ids));
        let p = self.question.probabilities.first().unwrap_or(&self.question.levels[0]).get();
        for by in &mut schedule.by {
            let items = first_passing(count, |place| outlook.item_by(place, self.clock.at(by.date)) < p);
            by.fits = Some(Fits { p, items });
        }
        schedule
    }

    pub fn finish(&self, chance: impl Fn(Moment) -> f64) -> Finish {
        let Question { levels, probabilities, .. } = self.question;
        let ever = chance(self.clock.at(self.clock.last_day()));
        let mut lacks_one = false;
        let mut day = |probability: f64| {
            lacks_one |= ever < probability;
            (ever >= probability).then(|| self.clock.first_day(probability, &chance)).flatten()
        };
        let mut range = |cl: f64| DateRange { cl, lower: day((1.0 - cl) / 2.0), upper: day((1.0 + cl) / 2.0) };
        Finish {
            intervals: levels.iter().map(|level| range(level.get())).collect(),
            estimate: day(0.5),
            quantiles: probabilities.iter().map(|p| DateQuantile { p: p.get(), date: day(p.get()) }).collect(),
            reason: lacks_one
                .then(|| format!("the chance that it is done within three years is {:.0}%", (100.0 * ever).floor())),
        }
    }

    pub fn count(&self, quantiles: impl FnOnce(&[f64]) -> Vec<u64>) -> Count {
        let levels = || self.question.levels.iter().map(|level| level.get());
        let tails = levels().flat_map(|cl| [(1.0 - cl) / 2.0, (1.0 + cl) / 2.0]);
        let counts = quantiles(&std::iter::once(0.5).chain(tails).collect::<Vec<_>>());
        let ranges =
            levels().zip(counts[1..].as_chunks().0).map(|(cl, &[lower, upper])| CountRange { cl, lower, upper });
        Count { estimate: counts[0], intervals: ranges.collect() }
    }

    /// Adds a burn-up, if one was asked for.
    pub fn drawn(&self, schedule: Schedule, outlook: &dyn Outlook, past: &[PastPoint]) -> Schedule {
        if !self.question.has_burn_up {
            return schedule;
        }
        let today = self.clock.today();
        let nearly_all = schedule.release.as_ref().and_then(|release| release.nearly_all.as_ref());
        let probably = schedule.finish.as_ref().and_then(|finish| finish.estimate);
        let latest = nearly_all.or(schedule.finish.as_ref()).and_then(|finish| finish.intervals[0].upper);
        let ends = [probably, latest].into_iter().flatten();
        let furthest = ends.chain(self.question.by.iter().copied()).max();
        let days =
            furthest.map_or(BURN_UP_DAYS.1, |date| (date - today).num_days() as u64 * 11 / 10).max(BURN_UP_DAYS.0);
        let mut dates: Vec<_> =
            (0..=BURN_UP_POINTS).map(|step| today + Days::new(days * step / BURN_UP_POINTS)).collect();
        dates.dedup();
        let point = |date: NaiveDate| {
            let Count { estimate, intervals } =
                self.count(|probabilities| outlook.done_by(self.clock.at(date), &probabilities[..3]));
            FuturePoint { date, lower: intervals[0].lower, estimate, upper: intervals[0].upper }
        };
        let future = dates.into_par_iter().filter(|date| *date <= self.clock.last_day()).map(point).collect();
        Schedule {
            burn_up: Some(BurnUp { past: past.to_vec(), future, goal: probably.map(|date| point(date).estimate) }),
            ..schedule
        }
    }
}

/// Dates from a forecast of effort. Work begins on the day `start`, and gets `capacity` in each working week.
pub fn by_capacity(
    question: &Question,
    (efforts, ids): (&Efforts, Vec<Option<String>>),
    capacity: f64,
    (start, week): (NaiveDate, WorkingWeek),
) -> Result<Schedule> {
    let reader = Reader::new(question, &Calendar::even(week), start.to_epoch_days() - 1)?;
    let outlook = Capacity::new(efforts, capacity * question.focus);
    Ok(reader.drawn(reader.in_order(&outlook, ids), &outlook, &[]))
}
