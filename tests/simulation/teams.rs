//! Teams that finish items day by day, so that what comes after their history is known.

use std::fmt::Write;

use chrono::{Datelike, Days, NaiveDate};
use effortcast::import::{self, Options};
use effortcast::schedule::{Forecaster, Priors, Record};
use effortcast::stats::random::{Random, stream};
use rand::RngExt;
use rand_distr::{Gamma, Poisson, StandardNormal};

/// A Friday. No year's end lies within the half year after it.
pub const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 3, 6).unwrap();

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Habit {
    /// Items finish at random, at a fixed rate.
    Random,
    /// The rate wanders, and some days bring many.
    Bursty,
    /// Items are alike, and come off a line.
    Steady,
    /// All is closed on every second Friday.
    Sprints,
}

pub struct Team {
    habit: Habit,
    /// Items on a working day.
    pub rate: f64,
    /// Work that is done, and not closed yet.
    unclosed: f64,
    pub random: Random,
}

pub fn is_weekday(date: NaiveDate) -> bool {
    date.weekday().num_days_from_monday() < 5
}

pub fn after(days: u64) -> NaiveDate {
    TODAY + Days::new(days)
}

impl Team {
    pub fn new(habit: Habit, rate: f64, seed: u64) -> Self {
        Self { habit, rate, unclosed: 0.0, random: stream(seed, 7) }
    }

    /// What it closes on a day, at this multiple of its size.
    pub fn finishes(&mut self, date: NaiveDate, size: f64) -> usize {
        let (mean, random) = (self.rate * size * f64::from(is_weekday(date)), &mut self.random);
        if mean == 0.0 {
            return 0;
        }
        self.unclosed += match self.habit {
            Habit::Random | Habit::Sprints => random.sample(Poisson::new(mean).unwrap()),
            Habit::Steady => random.sample(Gamma::new(4.0 * mean, 0.25).unwrap()),
            Habit::Bursty => {
                self.rate *= (0.025 * random.sample::<f64, _>(StandardNormal)).exp();
                random.sample(Gamma::new(mean / 3.0, 3.0).unwrap())
            }
        };
        let closed = if self.habit == Habit::Sprints && (date - TODAY).num_days() % 14 != 0 {
            0.0
        } else {
            self.unclosed.floor()
        };
        self.unclosed -= closed;
        closed as usize
    }

    /// So many weeks of finished work, and 200 open items from `open-0` on.
    pub fn history(&mut self, weeks: u64) -> String {
        let mut file = String::from("id,finished\n");
        for date in (TODAY - Days::new(7 * weeks)).iter_days().take_while(|date| *date <= TODAY) {
            (0..self.finishes(date, 1.0)).for_each(|number| writeln!(file, "{date}-{number},{date}").unwrap());
        }
        (0..200).for_each(|number| writeln!(file, "open-{number},").unwrap());
        file
    }

    /// The day on which so many more items are done, if each of its finishes is one of them with the chance `focus`.
    pub fn day_of(&mut self, mut items: usize, focus: f64, size: impl Fn(NaiveDate) -> f64) -> NaiveDate {
        let is_last = |date: &NaiveDate| {
            let own = (0..self.finishes(*date, size(*date))).filter(|_| self.random.random_bool(focus)).count();
            items = items.saturating_sub(own);
            items == 0
        };
        after(1).iter_days().find(is_last).unwrap()
    }
}

pub fn record(file: &str) -> Record {
    let options = Options { as_of: Some(TODAY), dates_only: true, id: Some("id".into()), ..Options::default() };
    Record::of(&import::read(file.as_bytes(), &options).unwrap().history, TODAY)
}

pub fn forecaster(file: &str, seed: u64) -> Forecaster {
    Forecaster::fit(&record(file), &Priors::default(), seed).unwrap()
}
