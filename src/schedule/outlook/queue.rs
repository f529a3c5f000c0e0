//! Work that is taken in order: the team's next items, or a plan.

use std::borrow::Cow;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Outlook;
use crate::schedule::Unwritten;
use crate::schedule::grid::Moment;
use crate::schedule::pace::Fan;
use crate::stats::random::Random;

pub struct Queue<'a> {
    /// What the team does for this queue.
    fan: Cow<'a, Fan>,
    /// The amount at which each listed item is done.
    marks: Vec<f64>,
    /// What the queue holds, if it ends.
    end: Option<End>,
}

struct End {
    /// The amount at which all of the known work is done.
    known: f64,
    /// The fan less the work that is not written yet, and the most that that may be.
    unwritten: Option<(Fan, f64)>,
}

impl<'a> Queue<'a> {
    /// Each piece of the team's work, of `size`, goes to this queue with the chance `focus`.
    pub fn new(team: &'a Fan, focus: f64, size: f64, random: &mut Random) -> Self {
        let mut fan = Cow::Borrowed(team);
        if focus < 1.0 {
            let draws = (0..team.scenarios()).map(|_| (random.sample(StandardNormal), random.random::<f64>()));
            let draws: Vec<(f64, f64)> = draws.collect();
            fan = Cow::Owned(team.map(|rank, amount| {
                let (error, begun) = draws[rank];
                // A binomial share of the work, by its normal approximation. Amounts start below 1, and so must these.
                let work = (amount - 0.5).max(0.0);
                let own = focus * work + error * (focus * (1.0 - focus) * size * (amount - 1.0).max(0.0)).sqrt();
                own.clamp(0.0, work) + begun * (1.0 - focus) + amount.min(1.0) * focus / 2.0
            }));
        }
        Self { fan, marks: Vec::new(), end: None }
    }

    /// `size` is that of an item that is not written yet. Those come last.
    pub fn ending(self, known: f64, unwritten: Option<Unwritten>, size: f64, random: &mut Random) -> Self {
        let unwritten = unwritten.map(|unwritten| {
            let extra: Vec<_> = (0..self.fan.scenarios()).map(|_| size * unwritten.draw(random) as f64).collect();
            (self.fan.map(|rank, amount| amount - extra[rank]), size * unwritten.most() as f64)
        });
        Self { end: Some(End { known, unwritten }), ..self }
    }

    pub fn listing(self, marks: Vec<f64>) -> Self {
        Self { marks, ..self }
    }
}

impl Outlook for Queue<'_> {
    fn finished_by(&self, at: Moment) -> Option<f64> {
        let End { known, unwritten } = self.end.as_ref()?;
        Some(unwritten.as_ref().map_or(&*self.fan, |(fan, _)| fan).chance(*known, at))
    }

    fn done_by(&self, at: Moment, probabilities: &[f64]) -> Vec<u64> {
        let most = |End { known, unwritten }: &End| known + unwritten.as_ref().map_or(0.0, |(_, most)| *most);
        let done = |amount: f64| match self.marks[..] {
            [] => self.end.as_ref().map_or(amount, |end| amount.min(most(end))) as u64,
            _ => self.marks.partition_point(|mark| *mark <= amount) as u64,
        };
        probabilities.iter().map(|&probability| done(self.fan.quantile(probability, at))).collect()
    }

    fn item_by(&self, place: usize, at: Moment) -> f64 {
        self.fan.chance(self.marks[place], at)
    }
}
