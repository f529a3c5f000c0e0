//! The laws that forecasts of dates obey, and single teams whose answer is plain.

use chrono::{Days, NaiveDate};
use effortcast::methods::{Confidence, Progress};
use effortcast::schedule::answer::DateWarningCode;
use effortcast::schedule::backtest::Backtest;
use effortcast::schedule::{DaysOff, Forecaster, Priors, Question, Subject, Unit};
use effortcast::stats::random::stream;
use rand::RngExt;
use rayon::prelude::*;

use crate::dates::{days, open, releases};
use crate::teams::{Habit, TODAY, Team, after, forecaster, is_weekday, record};

#[test]
fn dates_counts_and_odds_agree_fall_on_working_days_and_survive_storage() {
    (0..12).into_par_iter().for_each(|seed| {
        let (file, name, _) = releases(seed, 30);
        let (fitted, mut random) = (forecaster(&file, seed), stream(seed, 1));
        let stored: Forecaster = serde_json::from_str(&serde_json::to_string(&fitted).unwrap()).unwrap();
        let ids: Vec<String> = file
            .lines()
            .filter(|line| line.ends_with(','))
            .map(|line| line.split(',').next().unwrap().into())
            .collect();
        let count = random.random_range(1..80);
        let subjects = [
            Subject::Next(count, Unit::Items),
            Subject::Plan(ids.clone()),
            Subject::Ids(ids[..ids.len().min(2)].into()),
            Subject::Release { name, share: 1.0 },
        ];
        for subject in subjects {
            let (p, holiday) =
                (Confidence::new(random.random_range(0.05..0.9)).unwrap(), DaysOff([after(5), after(12)]));
            let by: Vec<_> = (0..100).map(|step| after(step * 2)).collect();
            let question = Question {
                probabilities: vec![p],
                by,
                days_off: vec![holiday],
                focus: random.random_range(0.3..1.0),
                ..subject.into()
            };
            let schedule = fitted.answer(&question).unwrap();
            assert_eq!(schedule, stored.answer(&question).unwrap());
            let (finish, goal) =
                (schedule.finish.unwrap(), if schedule.items.is_empty() { count } else { schedule.items.len() as u64 });
            for date in [finish.estimate, finish.intervals[0].lower, finish.intervals[0].upper].into_iter().flatten() {
                assert!(is_weekday(date) && !(after(5)..=after(12)).contains(&date), "{date}");
            }
            assert!(
                schedule.by.is_sorted_by(|a, b| a.probability <= b.probability && a.done.estimate <= b.done.estimate)
            );
            for by in &schedule.by {
                assert_eq!(
                    by.probability.unwrap() >= p.get(),
                    finish.quantiles[0].date.is_some_and(|date| date <= by.date)
                );
                assert!(
                    schedule.release.is_some()
                        || (by.done.estimate == goal) == finish.estimate.is_some_and(|date| date <= by.date),
                    "{by:?} {finish:?}"
                );
            }
        }
    });
}

#[test]
fn a_stale_short_or_idle_history_says_so() {
    let codes = |file: &str, today| {
        forecaster(file, 1).overview.warnings(today).into_iter().map(|warning| warning.code).collect::<Vec<_>>()
    };
    let file = Team::new(Habit::Random, 2.0, 1).history(30);
    assert_eq!(codes(&file, TODAY), []);
    assert_eq!(codes(&file, after(40)), [DateWarningCode::StaleHistory]);
    assert_eq!(codes(&Team::new(Habit::Random, 2.0, 1).history(3), TODAY), [DateWarningCode::ShortHistory]);
    let old: String = file
        .lines()
        .filter(|line| line.starts_with(['i']) || line.starts_with("2025"))
        .map(|line| format!("{line}\n"))
        .collect();
    assert_eq!(codes(&old, TODAY), [DateWarningCode::Idle, DateWarningCode::FinishedOnly]);
}

#[test]
fn the_backtest_shows_that_the_usual_simulation_fails_a_team_whose_pace_moves() {
    let results = (0..12).into_par_iter().map(|seed| {
        let record = record(&Team::new(Habit::Bursty, 8.0, seed).history(100));
        let checked =
            Backtest::run(&record, &Priors::default(), seed, Progress::default().whole()).unwrap().0.results.remove(0);
        [checked.ours.hit, checked.usual.hit]
    });
    let [ours, usual] = results.reduce(|| [0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]).map(|sum| sum / 12.0);
    assert!((0.74..0.9).contains(&ours) && usual < 0.74, "{ours} {usual}");
}

/// Exactly two items on each weekday for 30 weeks, each raised 21 days before.
fn steady() -> String {
    let weekdays = (TODAY - Days::new(210)).iter_days().take(231).filter(|day| is_weekday(*day));
    let row = |(number, day): (usize, NaiveDate)| {
        format!(
            "T-{number},2.0,{},{}\n",
            day - Days::new(21),
            if day <= TODAY { day.to_string() } else { String::new() }
        )
    };
    std::iter::once("id,release,created,finished\n".into())
        .chain(weekdays.flat_map(|day| [day; 2]).enumerate().map(row))
        .collect()
}

#[test]
fn neither_a_planning_day_nor_a_clean_up_moves_a_team_that_is_at_its_limit() {
    let done = |file: &str| {
        forecaster(file, 1)
            .answer(&Question { by: vec![after(70)], ..Subject::Everything(Unit::Items).into() })
            .unwrap()
            .by[0]
            .done
            .estimate
    };
    let planned: String = (0..40).map(|number| format!("new-{number},,{},\n", TODAY - Days::new(10))).collect();
    let cleaned: String =
        (0..150).map(|number| format!("old-{number},,{},{}\n", TODAY - Days::new(150), TODAY - Days::new(9))).collect();
    for more in ["", &planned, &cleaned] {
        assert!((92..=107).contains(&done(&(steady() + more))), "{}", done(&(steady() + more)));
    }
    assert!(forecaster(&(steady() + &cleaned), 1).overview.releases[0].part_of_pace > 0.9);
}

#[test]
fn a_team_that_leaves_nothing_behind_will_finish_its_open_items() {
    let question = Question { by: vec![after(42)], ..Subject::AllOpen.into() };
    let schedule = forecaster(&steady(), 1).answer(&question).unwrap();
    assert!(schedule.by[0].done.estimate + 1 >= schedule.items.len() as u64, "{:?}", schedule.by);
}

#[test]
fn a_release_that_has_not_begun_waits_for_the_one_that_has_the_pace() {
    let waiting: String = (0..20).map(|number| format!("new-{number},3.0,{},\n", TODAY - Days::new(10))).collect();
    let names = vec!["release:2.0".into(), "3.0".into()];
    let releases =
        forecaster(&(steady() + &waiting), 1).answer(&Subject::Releases { names, share: 1.0 }.into()).unwrap().releases;
    let [first, second] = [0, 1].map(|place| days(releases[place].finish.as_ref().unwrap().estimate));
    assert!(first < second, "{first} {second}");
}

#[test]
fn an_item_of_no_points_is_not_done_before_work_on_it_begins() {
    let finished: String = (0..60).map(|days| format!("T-{days},3,{}\n", TODAY - Days::new(days))).collect();
    let plan = Question { focus: 0.2, by: vec![TODAY], ..Subject::Plan(open(1)).into() };
    let schedule = forecaster(&format!("id,points,finished\n{finished}open-0,0,\n"), 1).answer(&plan).unwrap();
    assert_eq!(schedule.by[0].probability, Some(0.0));
}
