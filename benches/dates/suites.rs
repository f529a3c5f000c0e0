//! Four questions about real tickets, each asked from what was known on a past day.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use chrono::{NaiveDate, TimeDelta};
use effortcast::history::{Grouping, State};
use effortcast::import::{self, Options};
use effortcast::methods::Interval;
use effortcast::schedule::{Forecaster, Priors, Question, Record, Schedule, Subject, Unit};
use effortcast::stats::summary::mean;
use rayon::prelude::*;
use serde::Deserialize;

pub const SUITES: [&str; 4] = ["pace", "items", "sets", "releases"];
const PAST_DAYS: i64 = 24;
const HORIZONS: [i64; 3] = [14, 30, 90];
const FURTHEST: i64 = 365;

/// An entry of `suites.json`: the days on which to ask, the history's last day, and what it can be asked.
#[derive(Deserialize)]
struct Span {
    from: NaiveDate,
    to: NaiveDate,
    end: NaiveDate,
    #[serde(default)]
    open: bool,
    #[serde(default)]
    releases: bool,
}

struct Ticket {
    id: String,
    raised: NaiveDate,
    ended: Option<NaiveDate>,
    is_done: bool,
    release: Option<String>,
}

pub struct Team {
    pub name: String,
    span: Span,
    tickets: Vec<Ticket>,
    record: Record,
    has_starts: bool,
}

impl Ticket {
    fn finished(&self) -> Option<NaiveDate> {
        self.ended.filter(|_| self.is_done)
    }

    fn is_open_on(&self, day: NaiveDate) -> bool {
        self.raised <= day && self.ended.is_none_or(|ended| ended > day)
    }
}

pub fn load(folder: &Path) -> Result<Vec<Team>> {
    let spans: BTreeMap<String, Span> = serde_json::from_slice(&std::fs::read(folder.join("suites.json"))?)?;
    let team = |(name, span): (String, Span)| {
        let history = import::read(&std::fs::read(folder.join(format!("{name}.csv")))?, &Options::default())?.history;
        let tickets = history.items.iter().map(|item| {
            let (days, mut groups) = (item.days(&history.columns), item.groups(&history.columns));
            let release = groups.find(|(_, kind, _)| *kind == Grouping::Release).map(|(.., name)| name.into());
            Some(Ticket {
                id: item.id.clone()?,
                raised: days.raised?,
                ended: days.finished,
                is_done: item.state == State::Finished,
                release,
            })
        });
        let tickets = tickets.collect::<Option<_>>().context("a ticket lacks its id or the day that it was raised")?;
        let has_starts = history.items.iter().any(|item| item.days(&history.columns).started.is_some());
        Ok(Team { record: Record::of(&history, NaiveDate::MAX), name, span, tickets, has_starts })
    };
    spans.into_iter().map(team).collect()
}

/// The interval score of the log of the days until the finish.
fn score(schedule: &Schedule, actual: Option<NaiveDate>, furthest: i64) -> f64 {
    let days = |date: Option<NaiveDate>| {
        date.map_or(furthest, |date| (date - schedule.as_of).num_days().clamp(1, furthest)) as f64
    };
    let range = schedule.finish.as_ref().expect("the question has an end").intervals[0];
    Interval { cl: range.cl, lower: days(range.lower), upper: days(range.upper) }.score(days(actual))
}

impl Team {
    /// One for each suite that the history suits. Those with start dates suit `items` and `sets` only if `with_starts`.
    pub fn scores(&self, priors: &Priors, wanted: [bool; 4], with_starts: bool) -> [Option<f64>; 4] {
        let Span { from, to, open, releases, .. } = self.span;
        let has_open = if with_starts { self.has_starts } else { open } && (wanted[1] || wanted[2]);
        let days = (0..PAST_DAYS)
            .into_par_iter()
            .map(|step| from + TimeDelta::days((to - from).num_days() * step / (PAST_DAYS - 1)));
        let by_day = days.filter(|_| wanted[0] || has_open).map(|day| {
            let forecaster = self.fitted(day, priors);
            let [items, sets] = if has_open { self.of_open_tickets(&forecaster, day) } else { Default::default() };
            [if wanted[0] { self.of_pace(&forecaster, day) } else { Vec::new() }, items, sets]
        });
        let by_day: Vec<_> = by_day.collect();
        let all = |suite: usize| by_day.iter().flat_map(|scores| scores[suite].clone()).collect::<Vec<_>>();
        let of_releases = if releases && wanted[3] { self.of_releases(priors) } else { Vec::new() };
        [all(0), all(1), all(2), of_releases].map(|scores| (!scores.is_empty()).then(|| mean(scores)))
    }

    fn fitted(&self, day: NaiveDate, priors: &Priors) -> impl Fn(Question) -> Schedule + use<> {
        let forecaster = Forecaster::fit(&self.record.as_it_stood(day), priors, 1).expect("the history is long enough");
        move |question| forecaster.answer(&question).expect("the question can be answered")
    }

    /// When about 2, 6 and 12 weeks of work are done.
    fn of_pace(&self, ask: &impl Fn(Question) -> Schedule, day: NaiveDate) -> Vec<f64> {
        let mut finishes: Vec<_> = self.tickets.iter().filter_map(Ticket::finished).collect();
        finishes.sort_unstable();
        let (past, later) = finishes.split_at(finishes.partition_point(|own| *own <= day));
        let rate = past.iter().filter(|own| (day - **own).num_days() < 180).count() as f64 / 180.0;
        let scored = |weeks: f64| {
            let count = (7.0 * weeks * rate).round().max(3.0) as usize;
            let schedule = ask(Subject::Next(count as u64, Unit::Items).into());
            score(&schedule, later.get(count - 1).copied(), FURTHEST.min((self.span.end - day).num_days()))
        };
        [2.0, 6.0, 12.0].map(scored).into()
    }

    /// Brier's score for the open tickets of the last year, and the interval score of the count of those of the last 60 days.
    fn of_open_tickets(&self, ask: &impl Fn(Question) -> Schedule, day: NaiveDate) -> [Vec<f64>; 2] {
        let (by, mut scores) = (HORIZONS.map(|days| day + TimeDelta::days(days)), [Vec::new(), Vec::new()]);
        for (suite, within, least) in [(0, 365, 1), (1, 60, 5)] {
            let open = self
                .tickets
                .iter()
                .filter(|ticket| ticket.is_open_on(day) && (day - ticket.raised).num_days() < within);
            let ids: Vec<_> = open.clone().map(|ticket| ticket.id.clone()).collect();
            if ids.len() < least {
                continue;
            }
            let schedule = ask(Question { by: by.into(), ..Subject::Ids(ids).into() });
            for (place, date) in by.into_iter().enumerate() {
                let outcomes = open.clone().map(|ticket| f64::from(ticket.finished().is_some_and(|own| own <= date)));
                let range = schedule.by[place].done.intervals[0];
                let counts =
                    Interval { cl: range.cl, lower: range.lower as f64 + 1.0, upper: range.upper as f64 + 1.0 };
                match suite {
                    0 => scores[0].extend(
                        outcomes.zip(&schedule.items).map(|(done, item)| (item.by[place].probability - done).powi(2)),
                    ),
                    _ => scores[1].push(counts.score(outcomes.sum::<f64>() + 1.0)),
                }
            }
        }
        scores
    }

    /// When nine tenths of each release of 25 or more are done, asked every 14 days from its fifth finish on.
    fn of_releases(&self, priors: &Priors) -> Vec<f64> {
        let mut releases = BTreeMap::<_, Vec<_>>::new();
        self.tickets.iter().for_each(|ticket| releases.entry(&ticket.release).or_default().push(ticket));
        let mut cases = Vec::new();
        for (name, tickets) in releases.iter().filter_map(|(name, tickets)| Some((name.as_ref()?, tickets))) {
            let mut finishes: Vec<_> = tickets.iter().filter_map(|ticket| ticket.finished()).collect();
            finishes.sort_unstable();
            if finishes.len() >= 25 {
                let end = finishes[(9 * finishes.len()).div_ceil(10) - 1];
                let days = (0..8).map(|step| finishes[4] + TimeDelta::days(14 * step));
                let is_asked = |day: &NaiveDate| {
                    (self.span.from..end).contains(day) && tickets.iter().any(|ticket| ticket.is_open_on(*day))
                };
                cases.extend(days.filter(is_asked).filter(|_| end <= self.span.end).map(|day| (name, day, end)));
            }
        }
        let scored = |&(name, day, end): &(&String, _, _)| {
            score(
                &self.fitted(day, priors)(Subject::Release { name: name.clone(), share: 0.9 }.into()),
                Some(end),
                FURTHEST,
            )
        };
        cases.par_iter().map(scored).collect()
    }
}
