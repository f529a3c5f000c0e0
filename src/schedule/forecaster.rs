//! A fitted forecaster of dates: all that is needed to answer, in a form that can be stored.

use chrono::NaiveDate;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::answer::PastPoint;
use super::calendar::{Calendar, WorkingWeek};
use super::pace::{Pace, Velocity};
use super::record::{Day, Item, date_of};
use super::releases::{Habits, NEARLY_ALL, Snapshot, TeamPace, share_of};
use super::series::{Counts, MIN_FINISHED, Window};
use super::waiting::{Setting, Standing, Waiting};
use super::{Priors, Record};
use crate::history::{Grouping, State, fold};
use crate::stats::random::spaced;

/// No pace is learned from fewer days.
const MIN_DAYS: Day = 7;
/// The team's burn-up shows so many past days.
const SHOWN_DAYS: Day = 56;
const PAST_POINTS: usize = 30;
const MAX_LISTED: usize = 50;

/// Why no dates can be forecast from a history.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unschedulable {
    #[error("the history does not say when its work was finished; bring it again with a column of finish dates")]
    NoDates,
    #[error(
        "the history has {0} items that were finished in its last 130 weeks, and dates need at least {MIN_FINISHED}; \
         export the finished work of the last six months or more"
    )]
    TooFew(usize),
    #[error(
        "the history's finishes span less than a week, which shows no pace; \
         export the finished work of the last six months or more"
    )]
    TooBrief,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Forecaster {
    pub(super) priors: Priors,
    pub(super) seed: u64,
    pub(super) today: Day,
    pub(super) calendar: Calendar,
    pub(super) pace: Pace,
    pub(super) velocity: Option<Velocity>,
    /// There is none unless items say when they were raised.
    pub(super) waiting: Option<Waiting>,
    /// By folded id. One with no id stands under a number that no id can equal.
    pub(super) open: IndexMap<String, OpenItem>,
    pub(super) releases: Vec<Release>,
    /// One for each column that names releases, sprints or epics.
    pub(super) habits: Vec<Habits>,
    /// What the team finished in its last weeks, in items and in points.
    pub(super) recent: [Vec<PastPoint>; 2],
    pub overview: Overview,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct OpenItem {
    pub id: Option<String>,
    pub points: Option<f64>,
    pub standing: Option<Standing>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Release {
    pub name: String,
    pub kind: Grouping,
    /// A place in the forecaster's habits.
    pub habits: usize,
    pub now: Snapshot,
    pub last_finish: Option<Day>,
    /// Empty if it is over.
    pub past: Vec<PastPoint>,
}

/// What dates are forecast from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = DatesOverview)]
pub struct Overview {
    /// Forecasts run from the end of this day.
    pub as_of: NaiveDate,
    /// How many items the pace was learned from, and when the first and the last of them were finished.
    pub finished: usize,
    pub first_date: NaiveDate,
    pub last_date: NaiveDate,
    pub open: usize,
    /// Finished items with no finish date, or with one in the future.
    pub undated: usize,
    pub has_raised_dates: bool,
    /// The typical pace now.
    #[schema(example = 11.5)]
    pub items_a_week: f64,
    pub points_a_week: Option<f64>,
    #[schema(example = json!(["Mon", "Tue", "Wed", "Thu", "Fri"]))]
    pub working_days: Vec<String>,
    /// The length of the cycle in which finishes bunch, if they do.
    pub sprint_days: Option<usize>,
    /// The pace from 24 December to 1 January, as a share of the usual one.
    pub year_end_pace: f64,
    /// Days of mass closing, each of which counts as one busy day.
    pub mass_closings: Vec<NaiveDate>,
    /// Releases, then sprints, then epics that have open items: the 50 most active of each.
    pub releases: Vec<OpenRelease>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OpenRelease {
    #[schema(example = "4.2")]
    pub name: String,
    pub kind: Grouping,
    pub done: usize,
    pub open: usize,
    /// Its part of the team's finishes, lately.
    pub part_of_pace: f64,
}

impl Record {
    /// The days to learn from, if there are enough.
    pub(super) fn window(&self) -> Result<Window, Unschedulable> {
        let finishes = self.finishes();
        let window = Window::new(*finishes.first().ok_or(Unschedulable::NoDates)?, self.today);
        match &finishes[finishes.partition_point(|day| *day < window.first)..] {
            few if few.len() < MIN_FINISHED => Err(Unschedulable::TooFew(few.len())),
            [first, .., last] if last - first + 1 < MIN_DAYS => Err(Unschedulable::TooBrief),
            _ => Ok(window),
        }
    }

    pub fn check(&self) -> Result<(), Unschedulable> {
        self.window().map(drop)
    }
}

impl Forecaster {
    pub fn fit(record: &Record, priors: &Priors, seed: u64) -> Result<Self, Unschedulable> {
        let (window, days) = (record.window()?, record.finishes());
        let finishes = Counts::of(window, days.iter().copied(), priors.mass_closing);
        let calendar = Calendar::fit(window, &finishes.daily, priors);
        let weights: Vec<_> = window.days().map(|day| calendar.weight(day)).collect();
        let open_items = || record.items.iter().filter(|item| item.is_open());

        let fit_pace = || {
            let team = TeamPace::new(&days, |day| window.place(day).map_or(1.0, |place| finishes.kept[place]));
            let pace = Pace::fit(record, window, &finishes, &weights, priors);
            (pace.in_points(record, window, &finishes, &weights, priors), pace, fit_releases(record, &team, priors))
        };
        let setting = Setting { window, weights: &weights, level_count: record.level_count, priors };
        let can_wait = record.has_raised_dates() && open_items().next().is_some();
        let ((velocity, pace, (releases, habits)), waiting) =
            rayon::join(fit_pace, || can_wait.then(|| Waiting::fit(record, &setting)));
        let (waiting, standings) = waiting.unzip();
        let mut standings = standings.into_iter().flatten();
        let open = open_items().enumerate().map(|(place, Item { id, points, .. })| {
            let key = id.as_deref().map_or_else(|| format!(" {place}"), |id| fold(id).into_owned());
            (key, OpenItem { id: id.as_deref().map(Into::into), points: *points, standing: standings.next() })
        });
        let open: IndexMap<_, _> = open.collect();

        let learned = &days[days.partition_point(|day| *day < window.first)..];
        let overview = Overview {
            as_of: record.as_of(),
            finished: learned.len(),
            first_date: date_of(learned[0]),
            last_date: date_of(learned[learned.len() - 1]),
            open: open.len(),
            undated: record.items.iter().filter(|item| item.state == State::Finished && item.ended.is_none()).count(),
            has_raised_dates: record.has_raised_dates(),
            items_a_week: 7.0 * pace.rate(),
            points_a_week: velocity.as_ref().map(|velocity| 7.0 * velocity.pace.rate()),
            working_days: calendar.working.days().map(|day| day.to_string()).collect(),
            year_end_pace: calendar.year_end,
            sprint_days: calendar.sprint_length(),
            mass_closings: window
                .days()
                .zip(&finishes.kept)
                .filter(|(_, kept)| **kept < 1.0)
                .map(|(day, _)| date_of(day))
                .collect(),
            releases: most_active(&releases),
        };
        let recent =
            [recent_work(record, window, |_| 1.0), recent_work(record, window, |item| item.points.unwrap_or(0.0))];
        Ok(Self {
            priors: *priors,
            seed,
            today: record.today,
            calendar,
            pace,
            velocity,
            waiting,
            open,
            releases,
            habits,
            recent,
            overview,
        })
    }

    pub fn working_week(&self) -> WorkingWeek {
        self.calendar.working
    }
}

fn fit_releases(record: &Record, team: &TeamPace, priors: &Priors) -> (Vec<Release>, Vec<Habits>) {
    let (members, today) = (record.members(), record.today);
    let mut by_column = IndexMap::<_, Vec<_>>::new();
    for (group, items) in record.groups.iter().zip(&members).filter(|(_, items)| !items.is_empty()) {
        by_column.entry((group.kind, group.column)).or_default().push((group, &items[..]));
    }
    by_column.sort_keys();
    let (mut releases, mut habits) = (Vec::new(), Vec::new());
    for groups in by_column.values() {
        releases.extend(groups.iter().map(|(group, items)| {
            let now = Snapshot::of(items, today, team);
            let past = if now.open > 0 { progress(items, today) } else { Vec::new() };
            let last_finish = items.iter().filter_map(|item| item.finished()).max();
            Release { name: group.name.clone(), kind: group.kind, habits: habits.len(), now, last_finish, past }
        }));
        let items: Vec<_> = groups.iter().map(|(_, items)| *items).collect();
        habits.push(Habits::fit(&items, today, team, record.has_raised_dates(), priors));
    }
    (releases, habits)
}

/// A file may name its epics in several columns, of which only the first is listed.
fn most_active(releases: &[Release]) -> Vec<OpenRelease> {
    let of_kind = |same: &[Release]| {
        let open = same.iter().filter(|release| release.habits == same[0].habits && release.now.open > 0);
        let listed = open.map(|release| OpenRelease {
            name: release.name.clone(),
            kind: release.kind,
            done: release.now.done,
            open: release.now.open,
            part_of_pace: release.now.part_of_pace(),
        });
        let mut listed: Vec<_> = listed.collect();
        // One that has only stragglers left is seldom the one that is meant.
        let is_nearly_over = |release: &OpenRelease| release.done >= share_of(NEARLY_ALL, release.done + release.open);
        listed.sort_by(|a, b| {
            is_nearly_over(a)
                .cmp(&is_nearly_over(b))
                .then(b.part_of_pace.total_cmp(&a.part_of_pace))
                .then(b.open.cmp(&a.open))
        });
        listed.into_iter().take(MAX_LISTED)
    };
    releases.chunk_by(|a, b| a.kind == b.kind).flat_map(of_kind).collect()
}

/// Evenly spaced, with the first and the last.
fn past_days(first: Day, last: Day, most: usize) -> impl Iterator<Item = Day> {
    let between = spaced((last - first - 1).max(0) as usize, most).map(move |days| first + 1 + days as Day);
    (first < last).then_some(first).into_iter().chain(between).chain([last])
}

/// Over the last year at most.
fn progress(items: &[&Item], today: Day) -> Vec<PastPoint> {
    let began = items.iter().filter_map(|item| item.finished()).min().unwrap_or(today);
    let point = |day: Day| {
        let then = || items.iter().filter_map(|item| item.state_on(day));
        let [done, open] =
            [State::Finished, State::Open].map(|state| then().filter(|own| *own == state).count() as u64);
        PastPoint { date: date_of(day), done: done as i64, scope: Some(done + open) }
    };
    past_days((began - MIN_DAYS).max(today - 365), today, PAST_POINTS.min(2 * items.len())).map(point).collect()
}

fn recent_work(record: &Record, window: Window, size: impl Fn(&Item) -> f64) -> Vec<PastPoint> {
    let shown = Window { first: window.first.max(window.last - SHOWN_DAYS), ..window };
    let daily = shown.daily(record.items.iter().filter_map(|item| Some((item.finished()?, size(item)))));
    let done = |day: Day| -daily[(day - shown.first + 1) as usize..].iter().sum::<f64>().round() as i64;
    past_days(shown.first, shown.last, PAST_POINTS)
        .map(|day| PastPoint { date: date_of(day), done: done(day), scope: None })
        .collect()
}
