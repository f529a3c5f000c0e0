//! A release, with the items that will yet be added to it.

use super::Outlook;
use crate::schedule::Unwritten;
use crate::schedule::grid::{Moment, first_passing};
use crate::schedule::pace::{Fan, rank_of};
use crate::schedule::releases::{Habits, Scenario, Snapshot, share_of};
use crate::stats::random::Random;

pub struct Release<'a> {
    done: usize,
    /// From the slowest.
    paths: Vec<Path>,
    team: &'a Fan,
}

struct Path {
    scenario: Scenario,
    /// With the items that the question adds.
    remaining: usize,
    /// How many of those the question is about, and the time that they take.
    goal: usize,
    time: f64,
}

impl Path {
    /// Items that the question adds take as long as the others do on average.
    fn time_for(&self, items: usize) -> f64 {
        self.scenario.time_for(items as f64, self.remaining as f64 / self.scenario.remaining as f64)
    }
}

impl<'a> Release<'a> {
    pub fn new(
        (habits, now): (&Habits, &Snapshot),
        share: f64,
        unwritten: Option<Unwritten>,
        team: &'a Fan,
        random: &mut Random,
    ) -> Self {
        let scenarios: Vec<_> = (0..team.scenarios()).map(|_| habits.scenario(now, random)).collect();
        let paths = scenarios.into_iter().map(|scenario| {
            // One with nothing open is over, and grows no further by itself.
            let own = if now.open == 0 { 0 } else { scenario.remaining };
            let remaining = own + unwritten.map_or(0, |unwritten| unwritten.draw(random));
            let goal = share_of(share, now.done + remaining).saturating_sub(now.done);
            let path = Path { scenario, remaining, goal, time: 0.0 };
            Path { time: if goal == 0 { 0.0 } else { path.time_for(goal) }, ..path }
        });
        let mut paths: Vec<_> = paths.collect();
        paths.sort_by(|a, b| a.scenario.rate().total_cmp(&b.scenario.rate()));
        Self { done: now.done, paths, team }
    }

    /// The quantiles of the items that it will have finished in the end.
    pub fn scope(&self, probabilities: &[f64]) -> Vec<u64> {
        self.quantiles(self.paths.iter().map(|path| path.remaining), probabilities)
    }

    /// No release outruns the whole team. But teams speed up for a release, so only their faster scenarios bound it.
    fn ceiling(&self, rank: usize, at: Moment) -> f64 {
        self.team.amount(rank.midpoint(self.team.scenarios() - 1), at)
    }

    fn quantiles(&self, more: impl Iterator<Item = usize>, probabilities: &[f64]) -> Vec<u64> {
        let mut counts: Vec<_> = more.map(|more| (self.done + more) as u64).collect();
        counts.sort_unstable();
        probabilities.iter().map(|&probability| counts[rank_of(probability, counts.len())]).collect()
    }
}

impl Outlook for Release<'_> {
    fn finished_by(&self, at: Moment) -> Option<f64> {
        let is_done =
            |&(rank, path): &(usize, &Path)| path.time <= at.time && path.goal as f64 <= self.ceiling(rank, at);
        Some(self.paths.iter().enumerate().filter(is_done).count() as f64 / self.paths.len() as f64)
    }

    fn done_by(&self, at: Moment, probabilities: &[f64]) -> Vec<u64> {
        let done = self.paths.iter().enumerate().map(|(rank, path)| {
            let most = path.remaining.min(self.ceiling(rank, at) as usize);
            first_passing(most, |items| path.time_for(items + 1) > at.time)
        });
        self.quantiles(done, probabilities)
    }
}
