//! The items that have an estimate, with the logarithm of actual over estimate for each.

use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate};

use super::report::Ratio;
use crate::evaluation::period::Period;
use crate::history::{Column, Role, TrainingSet, Value, calendar_day};
use crate::stats::group_means::{Blocks, Contrast, GroupMeans};
use crate::stats::summary::{effective_count, mean, quantile, sorted};

pub const MIN_ITEMS: usize = 10;
/// A ratio is capped at this factor from the median, or at twice the distance that holds nine in ten if that is further.
const MIN_CAP: f64 = 4.0;
/// Beyond this factor a figure is a slip, and sums of such figures could overflow.
const MAX_RATIO: f64 = 1e12;
const BLOCKS_A_PERIOD: f64 = 3.0;
/// Errors that move together are taken to keep this correlation from one block to the next,
const MIN_CORRELATION: f64 = 0.5;
/// or, where blocks are short, to fade over this many months.
const MEMORY_MONTHS: f64 = 1.5;
/// With dates in fewer or more blocks than this, the order of the items stands for time, in so many blocks.
const DATED_BLOCKS: RangeInclusive<usize> = 6..=200;
const UNDATED_BLOCKS: usize = 24;

/// The period that suits nearly all of these days, so that one mistyped year does not decide it.
pub fn period_of(days: impl Iterator<Item = f64>) -> Period {
    let days = sorted(days);
    Period::suiting((quantile(&days, 0.99) - quantile(&days, 0.01)) as i64)
}

pub struct Sample<'a> {
    history: &'a TrainingSet,
    rows: Vec<usize>,
    pub estimates: Vec<f64>,
    actuals: Vec<f64>,
    /// Winsorised, so that a few wild items set neither a mean nor its error.
    pub logs: Vec<f64>,
    pub blocks: Blocks,
}

impl<'a> Sample<'a> {
    /// An estimate of zero or less gives no ratio, and is left out. The error is the count, if too few are left.
    pub fn new(history: &'a TrainingSet, estimates: impl IntoIterator<Item = (usize, f64)>) -> Result<Self, usize> {
        let has_ratio = |&(row, estimate): &(usize, f64)| {
            (history.projects[row].effort.get() / estimate).ln().abs() < MAX_RATIO.ln()
        };
        let (rows, estimates): (Vec<_>, Vec<_>) = estimates.into_iter().filter(has_ratio).unzip();
        if rows.len() < MIN_ITEMS {
            return Err(rows.len());
        }
        let actuals: Vec<_> = rows.iter().map(|&row| history.projects[row].effort.get()).collect();
        let logs: Vec<_> = actuals.iter().zip(&estimates).map(|(actual, estimate)| (actual / estimate).ln()).collect();
        let median = quantile(&sorted(logs.iter().copied()), 0.5);
        let cap = MIN_CAP.ln().max(2.0 * quantile(&sorted(logs.iter().map(|log| (log - median).abs())), 0.9));
        let date = history.column_with(Role::Date);
        let days: Vec<_> = rows.iter().map(|&row| history.projects[row].values[date?].number()).collect();
        let logs = logs.iter().map(|log| log.clamp(median - cap, median + cap)).collect();
        Ok(Self { history, rows, estimates, actuals, logs, blocks: blocks(&days) })
    }

    pub fn column(&self, position: usize) -> (&'a Column, impl Iterator<Item = &'a Value>) {
        let values = self.rows.iter().map(move |&row| &self.history.projects[row].values[position]);
        (&self.history.columns[position], values)
    }

    pub fn as_estimated(&self) -> f64 {
        let pairs = self.actuals.iter().zip(&self.estimates);
        mean(pairs.map(|(actual, estimate)| ((actual / estimate - 1.0).abs() < 1e-6).into()))
    }

    pub fn typical(&self) -> Ratio {
        Ratio::from_log(self.mean_of(&self.logs))
    }

    /// Its error is by the delta method. A sum that rests on a few large items has few degrees of freedom.
    pub fn summed(&self) -> Ratio {
        let [actual, estimate] = [&self.actuals, &self.estimates].map(|amounts| mean(amounts.iter().copied()));
        let influences: Vec<_> =
            self.actuals.iter().zip(&self.estimates).map(|(own, planned)| own / actual - planned / estimate).collect();
        let Contrast { error, freedom, .. } = self.mean_of(&influences);
        let freedom = freedom.min(2.0 * effective_count(influences.iter().map(|influence| influence * influence)));
        Ratio::from_log(Contrast { value: (actual / estimate).ln(), error, freedom })
    }

    pub fn summed_of(&self, places: &[usize]) -> f64 {
        let sum = |amounts: &[f64]| places.iter().map(|&place| amounts[place]).sum::<f64>();
        sum(&self.actuals) / sum(&self.estimates)
    }

    fn mean_of(&self, values: &[f64]) -> Contrast {
        GroupMeans::of(values, &[&(0..values.len()).collect::<Vec<_>>()], &self.blocks).mean(0)
    }
}

/// Each period is cut into a few blocks, whose scatter shows how far periods would differ by chance.
fn blocks(days: &[Option<f64>]) -> Blocks {
    let months_a_block = period_of(days.iter().flatten().copied()).months() / BLOCKS_A_PERIOD;
    let block = |day: NaiveDate| {
        let months = f64::from(day.year()) * 12.0 + f64::from(day.month0()) + (f64::from(day.day0()) + 0.5) / 31.0;
        (months / months_a_block).floor()
    };
    let dated: Vec<_> = days.iter().map(|day| day.map(calendar_day).map(block)).collect();
    let by_order = |place: usize| (place * UNDATED_BLOCKS / days.len()) as f64;
    let occupied = sorted(dated.iter().flatten().copied());
    let count = |length: f64| occupied.chunk_by(|a, b| (a / length).floor() == (b / length).floor()).count();
    // Dates that give only the month would leave no scatter within a month to go by.
    if !DATED_BLOCKS.contains(&count(1.0)) || count(1.0) < 2 * count(BLOCKS_A_PERIOD) {
        let mut order: Vec<_> = (0..days.len()).collect();
        order.sort_by_key(|&place| days[place].map(|day| day as i64));
        let mut times = vec![0.0; days.len()];
        order.into_iter().enumerate().for_each(|(rank, place)| times[place] = by_order(rank));
        return Blocks::new(&times, MIN_CORRELATION);
    }
    // The blocks of undated items lie long before any date.
    let times: Vec<_> = dated.iter().enumerate().map(|(place, block)| block.unwrap_or(by_order(place))).collect();
    Blocks::new(&times, MIN_CORRELATION.max((-months_a_block / MEMORY_MONTHS).exp()))
}
