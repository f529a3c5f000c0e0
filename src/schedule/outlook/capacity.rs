//! Work whose effort is forecast, and on which the team spends so much effort a week.

use std::sync::Arc;

use rayon::prelude::*;

use super::Outlook;
use crate::methods::Distribution;
use crate::schedule::grid::{Moment, first_passing};

/// The totals of so many leading parts of a list are simulated. Those between are interpolated.
const PARTS: usize = 16;

/// What an effort model says of a list of work.
pub struct Efforts<'a> {
    /// For each item: the effort that it has used, and that it is expected to need beyond that.
    pub items: Vec<(f64, f64)>,
    /// The total at completion of the first so many.
    pub of_first: &'a (dyn Fn(usize) -> Arc<dyn Distribution> + Sync),
}

pub struct Capacity {
    effort_a_day: f64,
    /// The effort that is expected to remain, up to and with each item.
    expected: Vec<f64>,
    /// The place of an item, the total up to it, and how much of that is used already.
    parts: Vec<(usize, Arc<dyn Distribution>, f64)>,
}

impl Capacity {
    /// The list has at least one item.
    pub fn new(Efforts { items, of_first }: &Efforts, effort_a_week: f64) -> Self {
        let sums = items.iter().scan((0.0, 0.0), |sums, (spent, left)| {
            *sums = (sums.0 + spent, sums.1 + left.max(f64::MIN_POSITIVE));
            Some(*sums)
        });
        let (spent, expected): (Vec<_>, Vec<_>) = sums.unzip();
        let count =
            |part: usize| ((items.len() as f64).powf(part as f64 / (PARTS - 1) as f64).round() as usize).max(part + 1);
        let mut places: Vec<_> = (0..PARTS).map(|part| count(part).min(items.len()) - 1).collect();
        places.dedup();
        let parts = places.into_par_iter().map(|place| (place, of_first(place + 1), spent[place])).collect();
        Self { effort_a_day: effort_a_week / 7.0, expected, parts }
    }
}

impl Outlook for Capacity {
    fn finished_by(&self, at: Moment) -> Option<f64> {
        Some(self.item_by(self.expected.len() - 1, at))
    }

    fn done_by(&self, at: Moment, probabilities: &[f64]) -> Vec<u64> {
        let done =
            |probability: f64| first_passing(self.expected.len(), |place| self.item_by(place, at) < 1.0 - probability);
        probabilities.iter().map(|&probability| done(probability) as u64).collect()
    }

    fn item_by(&self, place: usize, at: Moment) -> f64 {
        let available = self.effort_a_day * at.time;
        // A neighbouring total stands in, scaled to the same mean.
        let by_part = |part: usize| {
            let (own, total, spent) = &self.parts[part];
            total.probability(spent + available * self.expected[*own] / self.expected[place])
        };
        match self.parts.binary_search_by_key(&place, |part| part.0) {
            _ if available <= 0.0 => 0.0,
            Ok(part) => by_part(part),
            Err(after) => {
                let [from, to] = [after - 1, after].map(|part| self.parts[part].0 as f64);
                let share = (place as f64 - from) / (to - from);
                (1.0 - share) * by_part(after - 1) + share * by_part(after)
            }
        }
    }
}
