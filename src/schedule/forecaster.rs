//! A fitted forecaster of dates: all that is needed to answer, in a form that can be stored.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::answer::PastPoint;
use super::calendar::{Calendar, WorkingWeek};
use super::groups::{Release, fit_releases, most_active};
use super::overview::Overview;
use super::pace::{Pace, Velocity};
use super::progress::recent_work;
use super::record::{Day, Item, date_of};
use super::releases::{Habits, TeamPace};
use super::series::{Counts, MIN_FINISHED, Window};
use super::waiting::{Setting, Standing, Waiting};
use super::{Priors, Record};
use crate::history::{State, fold};

/// No pace is learned from fewer days.
const MIN_DAYS: Day = 7;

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
            let team =
                TeamPace::new(&days, record.today, |day| window.place(day).map_or(1.0, |place| finishes.kept[place]));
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
