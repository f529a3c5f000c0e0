//! Forecasts of dates hold their levels.

use std::fmt::Write;

use chrono::{Days, NaiveDate};
use effortcast::history::Description;
use effortcast::methods::Progress;
use effortcast::model::{Model, Recipe, Sum};
use effortcast::schedule::answer::{DateRange, Finish};
use effortcast::schedule::{
    self, DaysOff, Efforts, Forecaster, Question, Subject, TeamChange, Unit, Unwritten, WorkingWeek,
};
use effortcast::stats::random::stream;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::Gamma;
use rayon::prelude::*;

use crate::teams::{Habit, TODAY, Team, after, forecaster, is_weekday, record};
use crate::worlds::World;

const TEAMS: u64 = 120;

fn next(items: u64) -> Question {
    Subject::Next(items, Unit::Items).into()
}

pub fn open(items: usize) -> Vec<String> {
    (0..items).map(|number| format!("open-{number}")).collect()
}

fn finish(forecaster: &Forecaster, question: &Question) -> Finish {
    forecaster.answer(question).unwrap().finish.unwrap()
}

pub fn days(date: Option<NaiveDate>) -> f64 {
    (date.unwrap() - TODAY).num_days() as f64
}

/// The least share of 80% ranges that must miss, where the team's pace moves as real ones do.
const REAL: f64 = 0.1;
/// The same, for a team whose pace never moves. No history can show that it never will, so its ranges hold more often.
const IDEAL: f64 = 0.02;

/// Each trial gives 80% ranges and what happened. They must not err to one side.
#[track_caller]
fn assert_held<const N: usize>(
    what: impl std::fmt::Debug,
    least: f64,
    trial: impl Fn(u64) -> [(DateRange, NaiveDate); N] + Sync + Send,
) {
    let trials: Vec<_> = (0..TEAMS).into_par_iter().map(trial).collect();
    for place in 0..N {
        let share = |is: fn(&DateRange, NaiveDate) -> bool| {
            trials.iter().filter(|all| is(&all[place].0, all[place].1)).count() as f64 / TEAMS as f64
        };
        let (early, late) = (
            share(|range, day| Some(day) < range.lower),
            share(|range, day| range.upper.is_some_and(|upper| day > upper)),
        );
        assert!(
            early.max(late) < 0.18 && (least..0.28).contains(&(early + late)),
            "{what:?} {place}: {early} early, {late} late"
        );
    }
}

#[test]
fn plans_focus_days_off_and_team_size_hold_their_levels() {
    let holiday = DaysOff([after(8), after(21)]);
    for (habit, least) in [(Habit::Random, IDEAL), (Habit::Bursty, REAL)] {
        assert_held(habit, least, |seed| {
            let mut team = Team::new(habit, 2.0, seed);
            let (forecaster, rate) = (forecaster(&team.history(40), seed), team.rate);
            let plan = Question { focus: 0.4, ..Subject::Plan(open(30)).into() };
            let resized = |size| Question { team: vec![TeamChange { from: after(10), size }], ..next(60) };
            let unwritten = Question { unwritten: Some(Unwritten::Between([10, 50])), ..next(30) };
            let extra = team.random.random_range(10..=50);
            let mut truth = |items, focus, size: &dyn Fn(NaiveDate) -> f64| {
                team.rate = rate;
                team.day_of(items, focus, size)
            };
            let range = |question: &Question| finish(&forecaster, question).intervals[0];
            [
                (range(&next(50)), truth(50, 1.0, &|_| 1.0)),
                (range(&plan), truth(30, 0.4, &|_| 1.0)),
                (forecaster.answer(&plan).unwrap().items[4].finish.intervals[0], truth(5, 0.4, &|_| 1.0)),
                (
                    range(&Question { days_off: vec![holiday], ..next(50) }),
                    truth(50, 1.0, &|day| f64::from(!(after(8)..=after(21)).contains(&day))),
                ),
                (range(&resized(1.5)), truth(60, 1.0, &|day| if day < after(10) { 1.0 } else { 1.5 })),
                (range(&resized(0.5)), truth(60, 1.0, &|day| if day < after(10) { 1.0 } else { 0.5 })),
                (range(&unwritten), truth(30 + extra, 1.0, &|_| 1.0)),
            ]
        });
    }
}

#[test]
fn slow_teams_and_short_histories_hold_too() {
    for (rate, weeks, items) in [(0.15, 60, 6), (2.0, 3, 40)] {
        assert_held((rate, weeks), REAL, |seed| {
            let mut team = Team::new(Habit::Bursty, rate, seed);
            let file =
                std::iter::repeat_with(|| team.history(weeks)).find(|file| record(file).check().is_ok()).unwrap();
            [(finish(&forecaster(&file, seed), &next(items)).intervals[0], team.day_of(items as usize, 1.0, |_| 1.0))]
        });
    }
}

#[test]
fn a_plan_of_large_items_goes_by_their_points() {
    assert_held("points", IDEAL, |seed| {
        let (mut random, mut file) = (stream(seed, 0), String::from("id,points,finished\n"));
        let mut weekdays = (TODAY - Days::new(280)).iter_days().filter(|date| is_weekday(*date));
        let (mut day, mut busy) = (weekdays.next().unwrap(), 0.0);
        let mut work = |points: f64, random: &mut effortcast::stats::random::Random| {
            busy += random.sample(Gamma::new(points, 1.0 / 6.0).unwrap());
            while busy > 1.0 {
                (day, busy) = (weekdays.next().unwrap(), busy - 1.0);
            }
            day
        };
        for number in 0.. {
            let points = *[1.0, 2.0, 3.0, 5.0, 8.0].choose(&mut random).unwrap();
            match work(points, &mut random) {
                day if day <= TODAY => writeln!(file, "T-{number},{points},{day}").unwrap(),
                _ => break,
            }
        }
        open(20).iter().for_each(|id| writeln!(file, "{id},8,").unwrap());
        let truth = (0..19).map(|_| work(8.0, &mut random)).last().unwrap();
        [(finish(&forecaster(&file, seed), &Subject::Plan(open(20)).into()).intervals[0], truth)]
    });
}

#[test]
fn a_steady_team_gets_a_narrow_range_and_a_sprint_team_the_end_of_a_sprint() {
    let range = |habit| {
        let Finish { estimate, intervals, .. } =
            finish(&forecaster(&Team::new(habit, 3.0, 1).history(40), 1), &next(75));
        (days(estimate), days(intervals[0].upper) - days(intervals[0].lower))
    };
    let [steady, random, bursty, sprints] = [Habit::Steady, Habit::Random, Habit::Bursty, Habit::Sprints].map(range);
    assert!(
        steady.1 < random.1 && random.1 < bursty.1 && (32.0..39.0).contains(&steady.0),
        "{steady:?} {random:?} {bursty:?}"
    );
    assert_eq!(sprints.0, 42.0, "{sprints:?}");
}

#[test]
fn a_mass_closing_is_not_pace_and_a_change_of_pace_is_followed() {
    let file = Team::new(Habit::Random, 2.0, 3).history(40);
    let median = |file: &str| days(finish(&forecaster(file, 1), &next(60)).estimate);
    let closed: String = (0..300).map(|number| format!("old-{number},{}\n", TODAY - Days::new(9))).collect();
    assert!((median(&(file.clone() + &closed)) / median(&file) - 1.0).abs() < 0.1);
    let more = Team::new(Habit::Random, 3.0, 4)
        .history(6)
        .replace("\n2026", "\nmore-2026")
        .replace("\nopen", "\nlater")
        .replace("id,finished\n", "");
    assert!((15.0..22.0).contains(&median(&(file + &more))), "five a day would take 17 days");
}

/// Bugs are done or dropped at fixed daily rates, and wishes are seldom done. Also gives each open item's fate.
fn queue(seed: u64) -> (String, Vec<(String, Option<NaiveDate>)>) {
    let (mut random, mut file, mut fates) =
        (stream(seed, 0), String::from("id,type,status,created,finished\n"), Vec::new());
    for number in 0..1_500 {
        let (raised, (kind, rate)) =
            (TODAY - Days::new(number / 3), [("bug", 0.04), ("wish", 0.002)][number as usize % 2]);
        let end = raised.iter_days().skip(1).find(|day| is_weekday(*day) && random.random_bool(rate + 0.005)).unwrap();
        let is_done = random.random_bool(rate / (rate + 0.005));
        if end <= TODAY {
            writeln!(file, "T-{number},{kind},{},{raised},{end}", if is_done { "Done" } else { "Cancelled" }).unwrap();
        } else {
            writeln!(file, "T-{number},{kind},Open,{raised},").unwrap();
            fates.push((format!("T-{number}"), is_done.then_some(end)));
        }
    }
    (file, fates)
}

#[test]
fn open_items_odds_allow_for_waiting_and_dropping() {
    let trials = (0..30).into_par_iter().map(|seed| {
        let (file, fates) = queue(seed);
        let question =
            Question { by: vec![after(60)], ..Subject::Ids(fates.iter().map(|(id, _)| id.clone()).collect()).into() };
        let schedule = forecaster(&file, seed).answer(&question).unwrap();
        let done = fates.iter().filter(|(_, end)| end.is_some_and(|end| end <= after(60))).count() as u64;
        let (range, stale) =
            (schedule.by[0].done.intervals[0], schedule.items.iter().zip(&fates).filter(|(item, _)| item.stale));
        let stale: Vec<_> = stale.map(|(_, (_, end))| f64::from(end.is_some())).collect();
        assert!(schedule.finish.unwrap().reason.is_some() && stale.len() > 50);
        let said: f64 = schedule.items.iter().map(|item| item.by[0].probability).sum();
        [
            said / done as f64,
            f64::from((range.lower..=range.upper).contains(&done)),
            stale.iter().sum::<f64>() / stale.len() as f64,
        ]
    });
    let [ratio, held, stale_done] =
        trials.reduce(|| [0.0; 3], |a, b| [0, 1, 2].map(|place| a[place] + b[place])).map(|sum| sum / 30.0);
    assert!((0.92..1.08).contains(&ratio) && held >= 0.7 && stale_done < 0.4, "{ratio} {held} {stale_done}");
}

/// Releases one after another, each with most of the pace, and each growing by a third. Also gives the one under way,
/// and the day that it ends.
pub fn releases(seed: u64, weeks: u64) -> (String, String, NaiveDate) {
    let (mut team, mut file) = (Team::new(Habit::Random, 2.0, seed), String::from("id,release,created,finished\n"));
    let (mut release, mut raised, mut to_add, mut items) = (0, Vec::new(), 0, 0);
    let mut write = |release: &str, raised: NaiveDate, day: NaiveDate| {
        items += 1;
        let finished = if day <= TODAY { day.to_string() } else { String::new() };
        (raised <= TODAY).then(|| writeln!(file, "T-{items},{release},{raised},{finished}"));
    };
    for day in (TODAY - Days::new(7 * weeks)).iter_days() {
        if raised.is_empty() {
            let size = team.random.random_range(30..70);
            (release, raised, to_add) = (release + 1, vec![day - Days::new(1); size], size / 3);
        }
        if to_add > 0 && team.random.random_bool(0.4) {
            raised.insert(0, day);
            to_add -= 1;
        }
        for _ in 0..team.finishes(day, 1.0) {
            match team.random.random_bool(0.7).then(|| raised.pop()).flatten() {
                Some(raised) => write(&format!("R{release}"), raised, day),
                None => write("", day, day),
            }
        }
        if raised.is_empty() && day > TODAY {
            return (file, format!("R{release}"), day);
        }
    }
    unreachable!()
}

#[test]
fn a_release_holds_its_level_with_past_releases_and_with_none() {
    for (weeks, least) in [(80, IDEAL), (3, 0.0)] {
        assert_held(("release", weeks), least, |seed| {
            let (file, name, end) = releases(seed, weeks);
            [(finish(&forecaster(&file, seed), &Subject::Release { name, share: 1.0 }.into()).intervals[0], end)]
        });
    }
}

#[test]
fn dates_from_effort_and_capacity_hold_their_level() {
    assert_held("capacity", REAL, |seed| {
        let trial = World::Plain.trial(80, 25, seed);
        let model = Model::fit_bare(&trial.history, &Recipe::default(), Progress::default().whole()).unwrap();
        let forecasts =
            model.forecast_all(&trial.later.iter().map(|later| later.project.clone()).collect::<Vec<Description>>());
        let (sum, items) =
            (Sum::of(&forecasts).unwrap(), forecasts.iter().map(|own| (0.0, own.effort.expected())).collect());
        let (efforts, a_day) = (Efforts { items, of_first: &|count| sum.first(count) }, sum.total().median() / 100.0);
        let question = Question { days_off: vec![DaysOff([after(15), after(28)])], ..Subject::Plan(Vec::new()).into() };
        let schedule = schedule::by_capacity(
            &question,
            (&efforts, vec![None; 25]),
            5.0 * a_day,
            (after(3), WorkingWeek::default()),
        )
        .unwrap();
        [2, 17, 24].map(|place| {
            let needed = trial.later[..=place].iter().map(|later| later.effort).sum::<f64>() / a_day;
            let mut working =
                after(3).iter_days().filter(|day| is_weekday(*day) && !(after(15)..=after(28)).contains(day));
            (schedule.items[place].finish.intervals[0], working.nth(needed as usize).unwrap())
        })
    });
}
