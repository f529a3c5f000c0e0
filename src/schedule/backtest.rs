//! How the forecasts would have done on the team's own past. On each of some past days, a forecaster is fitted to what
//! was known then. The usual simulation answers beside it: it draws days at random from the last 90, and gives a
//! release the team's whole pace.

use chrono::NaiveDate;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::answer::DateRange;
use super::pace::rank_of;
use super::record::{Day, date_of};
use super::releases::{NEARLY_ALL, share_of};
use super::series::Window;
use super::{Forecaster, Priors, Question, Record, Subject, Unit};
use crate::history::{Grouping, State};
use crate::methods::{Cancelled, Confidence, HeldOut, HitRate, Interval, Subtask};
use crate::stats::random::{spaced, stream};
use crate::stats::summary::{mean, quantile, sorted};

const PAST_DAYS: usize = 16;
/// The first has at least this many days before it, and the last this many after it.
const MARGINS: (Day, Day) = (42, 14);
const MAX_DAYS_BACK: Day = 730;
const SCENARIOS: usize = 499;
const USUAL_WINDOW: Day = 90;
const USUAL_HORIZON: usize = 365;
/// It asks about as many items as the team finishes in so many weeks. The middle ones are listed.
const WEEKS: [f64; 3] = [2.0, 6.0, 12.0];
/// It asks how many of the open items of the last 60 days are done in 30.
const SET: (Day, Day) = (60, 30);
const MIN_SET: usize = 5;
const RELEASES_A_DAY: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = DatesBacktest)]
pub struct Backtest {
    /// One for each kind of question that the history could check.
    pub results: Vec<Checked>,
    /// The forecasts of about six weeks' work.
    pub cases: Vec<PastForecast>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = CheckedQuestion)]
pub enum Kind {
    /// When the next items are done.
    Next,
    /// When nine tenths of a release are done.
    Release,
    /// How many of the open items are done in 30 days.
    Ids,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Checked {
    pub question: Kind,
    pub cases: usize,
    /// On how many different days they were asked.
    pub days: usize,
    pub ours: Fared,
    /// The simulation from the last 90 days.
    pub usual: Fared,
}

/// Of 80% ranges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Fared {
    pub hit: f64,
    /// The median, in days or items.
    pub width: f64,
    /// The interval score on the log scale. Lower is better.
    pub score: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PastForecast {
    pub as_of: NaiveDate,
    pub items: u64,
    /// The 80% ranges, in days.
    pub ours: Interval,
    pub usual: Interval,
    /// Null if the items were still not done when the history ends.
    pub days: Option<f64>,
}

struct Case {
    kind: Kind,
    day: Day,
    /// At each reported level.
    ours: Vec<Interval>,
    usual: Interval,
    /// If the work is not over, the least that it can be.
    actual: f64,
    /// The items that it is about, if it is one to list.
    listed: Option<u64>,
}

const AT_80: usize = 1;

impl Backtest {
    /// Also gives the hit rates of the next items' dates at several levels.
    pub fn run(record: &Record, priors: &Priors, seed: u64, share: Subtask) -> Result<(Self, HeldOut), Cancelled> {
        let (finishes, priors) = (record.finishes(), Priors { scenarios: SCENARIOS, ..*priors });
        let first = finishes.first().map_or(record.today, |day| day + MARGINS.0).max(record.today - MAX_DAYS_BACK);
        let span = (record.today - MARGINS.1 - first).max(0) as usize;
        let days: Vec<_> = spaced(span, PAST_DAYS.min(span / 7)).map(|days| first + days as Day).collect();
        let cases = days.par_iter().map(|&day| {
            let cases = Trial::new(record, &finishes, day, &priors, seed).map(|trial| trial.cases());
            share.one_of(days.len()).finish().map(|()| cases.unwrap_or_default())
        });
        let cases: Vec<_> = cases.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();

        let of_kind = |kind: Kind| cases.iter().filter(|case| case.kind == kind).collect::<Vec<_>>();
        let listed = |case: &Case| {
            let days = Some(case.actual).filter(|days| *days <= f64::from(record.today - case.day));
            Some(PastForecast {
                as_of: date_of(case.day),
                items: case.listed?,
                ours: case.ours[AT_80],
                usual: case.usual,
                days,
            })
        };
        let backtest = Self {
            results: [Kind::Next, Kind::Release, Kind::Ids]
                .into_iter()
                .filter_map(|kind| checked(&of_kind(kind)))
                .collect(),
            cases: cases.iter().filter_map(listed).collect(),
        };
        let next = of_kind(Kind::Next);
        let rate = |(place, level): (usize, &Confidence)| HitRate {
            cl: level.get(),
            hit: mean(next.iter().map(|case| case.ours[place].holds(case.actual).into())),
        };
        let levels = Confidence::REPORTED.iter().enumerate().filter(|_| !next.is_empty()).map(rate).collect();
        Ok((backtest, HeldOut { count: next.len(), in_time_order: true, levels, typical_miss: None }))
    }
}

fn checked(cases: &[&Case]) -> Option<Checked> {
    let fared = |range: fn(&Case) -> Interval| Fared {
        hit: mean(cases.iter().map(|case| range(case).holds(case.actual).into())),
        width: quantile(&sorted(cases.iter().map(|case| range(case).upper - range(case).lower)), 0.5),
        score: mean(cases.iter().map(|case| range(case).score(case.actual))),
    };
    Some(Checked {
        question: cases.first()?.kind,
        cases: cases.len(),
        days: cases.chunk_by(|a, b| a.day == b.day).count(),
        ours: fared(|case| case.ours[AT_80]),
        usual: fared(|case| case.usual),
    })
}

/// The questions of one past day.
struct Trial<'a> {
    now: &'a Record,
    then: Record,
    /// The finishes that came after it.
    later: &'a [Day],
    forecaster: Forecaster,
    /// The usual simulation: each scenario's running total by day.
    totals: Vec<Vec<u32>>,
    weekly_pace: f64,
}

impl<'a> Trial<'a> {
    fn new(now: &'a Record, finishes: &'a [Day], day: Day, priors: &Priors, seed: u64) -> Option<Self> {
        let then = now.on(day);
        let forecaster = Forecaster::fit(&then, priors, seed).ok()?;
        let window = Window { first: finishes[0].max(day - USUAL_WINDOW + 1), last: day };
        let (daily, mut random) = (window.daily(finishes.iter().map(|day| (*day, 1.0))), stream(seed, 0));
        let mut scenario = || {
            let totals = (0..USUAL_HORIZON).scan(0, |total, _| {
                *total += daily[random.random_range(0..daily.len())] as u32;
                Some(*total)
            });
            totals.collect()
        };
        let (totals, later) =
            ((0..SCENARIOS).map(|_| scenario()).collect(), &finishes[finishes.partition_point(|own| *own <= day)..]);
        Some(Self { now, then, later, forecaster, totals, weekly_pace: 7.0 * mean(daily.iter().copied()) })
    }

    fn cases(&self) -> Vec<Case> {
        let mut counts = WEEKS.map(|weeks| (weeks * self.weekly_pace).round().max(3.0) as usize).to_vec();
        let listed = counts[1];
        counts.dedup();
        let next = counts.into_iter().filter_map(|count| {
            let case = self.dated(
                Kind::Next,
                Subject::Next(count as u64, Unit::Items),
                count,
                self.later.get(count - 1).copied(),
            )?;
            Some(Case { listed: (count == listed).then_some(count as u64), ..case })
        });
        next.chain(self.releases()).chain(self.set()).collect()
    }

    fn releases(&self) -> impl Iterator<Item = Case> {
        let begun = self
            .forecaster
            .overview
            .releases
            .iter()
            .filter(|release| release.kind == Grouping::Release && release.done >= 3);
        begun.take(RELEASES_A_DAY).filter_map(|release| {
            let end = self.now.release_end(release.kind, &release.name, NEARLY_ALL).map(|date| date.to_epoch_days());
            let left =
                share_of(NEARLY_ALL, release.done + release.open).checked_sub(release.done).filter(|left| *left > 0)?;
            self.dated(Kind::Release, Subject::Release { name: release.name.clone(), share: NEARLY_ALL }, left, end)
        })
    }

    /// A case counts only if the history runs past the ends of both ranges. To go by whether the work is over would
    /// count the quick cases, and leave out the slow ones.
    fn dated(&self, kind: Kind, subject: Subject, items: usize, end: Option<Day>) -> Option<Case> {
        let (day, question) = (self.then.today, Question { levels: Confidence::REPORTED.into(), ..subject.into() });
        let seen = f64::from(self.now.today - day);
        let days =
            |date: Option<NaiveDate>| date.map_or(seen + 1.0, |date| f64::from(date.to_epoch_days() - day).max(1.0));
        let in_days = |range: &DateRange| Interval { cl: range.cl, lower: days(range.lower), upper: days(range.upper) };
        let ours: Vec<_> = self.forecaster.answer(&question).ok()?.finish?.intervals.iter().map(in_days).collect();
        let usual = self.usual(|totals| totals.partition_point(|total| (*total as usize) < items) + 1);
        let actual = days(end.map(date_of));
        (ours[AT_80].upper.max(usual.upper) <= seen).then_some(Case { kind, day, ours, usual, actual, listed: None })
    }

    /// Counts are raised by 1, since the score is on the log scale.
    fn set(&self) -> Option<Case> {
        let (day, end) = (self.then.today, self.then.today + SET.1);
        let asked = || {
            let open = self.now.items.iter().filter(|item| item.state_on(day) == Some(State::Open));
            open.filter(|item| item.id.is_some() && item.raised > Some(day - SET.0))
        };
        // An export of finished work lacks the items that were open then and are open still.
        if asked().count() < MIN_SET || end > self.now.today || !self.now.items.iter().any(|item| item.is_open()) {
            return None;
        }
        let ids: Vec<String> = asked().filter_map(|item| item.id.as_deref()).map(Into::into).collect();
        let usual = self.usual(|totals| ids.len().min(totals[SET.1 as usize - 1] as usize) + 1);
        let question =
            Question { levels: Confidence::REPORTED.into(), by: vec![date_of(end)], ..Subject::Ids(ids).into() };
        let ranges = self.forecaster.answer(&question).ok()?.by.pop()?.done.intervals;
        let ours = ranges.iter().map(|range| Interval {
            cl: range.cl,
            lower: range.lower as f64 + 1.0,
            upper: range.upper as f64 + 1.0,
        });
        let done = asked().filter(|item| item.state_on(end) == Some(State::Finished)).count();
        Some(Case { kind: Kind::Ids, day, ours: ours.collect(), usual, actual: done as f64 + 1.0, listed: None })
    }

    fn usual(&self, outcome: impl Fn(&[u32]) -> usize) -> Interval {
        let outcomes = sorted(self.totals.iter().map(|totals| outcome(totals) as f64));
        let [lower, upper] = [0.1, 0.9].map(|probability| outcomes[rank_of(probability, SCENARIOS)]);
        Interval { cl: Confidence::USUAL.get(), lower, upper }
    }
}
