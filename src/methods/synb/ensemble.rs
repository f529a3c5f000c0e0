//! The synthetic bootstrap (Song, Minku and Yao, Algorithm 1), with an RVM on each bag.
//!
//! A bag is drawn with replacement, and each repeat is displaced toward a partner: x ← (1 − ρ) x + ρ x′. The ensemble's
//! location is the mean of the bags' votes, and for a past project that of the bags which did not draw it.
//!
//! Projects have robust weights, by iteratively reweighted least squares: w = σ² / max(σ² + blank variance, (error / k)²).

use nalgebra::DMatrix;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Priors;
use super::bases::{Bases, MAX_SAMPLE};
use super::encoder::Encoder;
use super::periods::Periods;
use super::pooled::{self, Pool};
use super::sample::{Blend, Design, Sample};
use crate::history::Value;
use crate::methods::bag::{self, Member};
use crate::methods::{Cancelled, Subtask};
use crate::stats::random::{Random, spaced, stream};
use crate::stats::summary::{mean, robust_rms};
use crate::stats::vector::{add_all_scaled, dot, squared_distance, wide};

/// Bags of a long history differ little, so there are as many as draw [`MAX_DRAWS`] projects in all, within these bounds.
const BAGS: (usize, usize) = (16, 48);
const MAX_DRAWS: usize = 24_000;
/// A bag of a long history draws only this many projects. The sparse terms then read every one.
const MAX_BAG_ROWS: usize = 1_200;
/// The bags draw from the latest projects whose bases fit in about this many cells.
const MAX_CELLS: usize = 8_000_000;
const REWEIGHTING_ROUNDS: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub struct Ensemble {
    bases: Bases,
    /// For each basis, its weight in every bag.
    weights: Vec<f64>,
    mean_target: f64,
    /// For each axis, the mean weight of its linear basis.
    pub slopes: Vec<f64>,
    /// The share of the history that a bag draws. The variance between bags is that of a model of only so much.
    bag_share: f64,
}

pub struct Example<'a> {
    pub values: &'a [Value],
    pub target: f64,
    /// Its place in the history, from 0 to 1.
    pub time: f64,
    pub is_used: bool,
}

/// The bags that drew a project, as bits.
#[derive(Clone, Copy, Default)]
pub struct InBag(u64);

impl InBag {
    /// The mean and variance of the other bags' votes, or of all if fewer than two are left.
    fn out_of_bag(self, votes: &[f64]) -> (f64, f64) {
        let drawn = if self.0.count_ones() as usize + 2 > votes.len() { 0 } else { self.0 };
        let others = || votes.iter().enumerate().filter(|(bag, _)| drawn >> bag & 1 == 0).map(|(_, vote)| *vote);
        let (centre, count) = (mean(others()), others().count() as f64);
        (centre, others().map(|vote| (vote - centre).powi(2)).sum::<f64>() / (count - 1.0))
    }
}

/// The projects that bags draw from.
struct Population<'a> {
    points: Vec<Vec<f64>>,
    design: Design,
    weights: Vec<f64>,
    priors: &'a Priors,
}

impl Ensemble {
    /// The examples are in order of time. Also says which bags drew each.
    pub fn fit(
        encoder: &Encoder,
        all: &[Example],
        priors: &Priors,
        seed: u64,
        share: Subtask,
    ) -> Result<(Self, Vec<InBag>), Cancelled> {
        let mut rows: Vec<_> = (0..all.len()).filter(|&row| all[row].is_used).collect();
        rows.drain(..rows.len().saturating_sub(MAX_CELLS / (encoder.dimensions() + 400)));
        let examples: Vec<_> = rows.iter().map(|&row| &all[row]).collect();
        let mean_target = mean(examples.iter().map(|example| example.target));
        let points: Vec<_> = examples.par_iter().map(|example| encoder.point(example.values)).collect();
        let times: Vec<_> = examples.iter().map(|example| example.time).collect();
        let periods = Periods::of(&times, priors.periods);
        let bases = Bases::new(encoder, &points, periods, priors, &mut stream(seed, BAGS.1 as u64));
        let targets = examples.iter().map(|example| example.target - mean_target).collect();
        let mut pools = bases.pools(encoder, priors);
        let design = design(&bases, &pools, (&points, &times), targets);
        let mut population = Population { weights: vec![1.0; points.len()], points, design, priors };

        // The more bases are on offer, the likelier that one fits by chance.
        let penalty = (bases.len() as f64).ln();
        population.reweight(encoder, (&bases, &mut pools), &examples, penalty, share.part(0.3))?;
        let count = (MAX_DRAWS / examples.len()).clamp(BAGS.0, BAGS.1);
        let bags = (0..count).into_par_iter().with_max_len(1).map(|index| {
            let members = population.draw(&mut stream(seed, index as u64));
            let mut weights = pooled::fit(&population.sample(&members), &pools, priors.bag_penalty * penalty).weights;
            // No forecast knows the effect of its own period, so the errors that calibrate it must not either.
            weights.as_mut_slice()[bases.period_effects()].fill(0.0);
            share.part(0.7).one_of(count).finish().map(|()| (weights, members))
        });
        let bags = bags.collect::<Result<Vec<_>, _>>()?;
        let mut in_bags = vec![InBag::default(); all.len()];
        for (index, (_, members)) in bags.iter().enumerate() {
            members.iter().for_each(|member| in_bags[rows[member.row]].0 |= 1 << index);
        }
        let of_basis = |basis: usize| bags.iter().map(move |(weights, _)| weights[basis]);
        let slopes = bases.linear().map(|basis| mean(of_basis(basis))).collect();
        let (weights, bag_share) =
            ((0..bases.len()).flat_map(of_basis).collect(), MAX_BAG_ROWS as f64 / rows.len() as f64);
        Ok((Self { bases, weights, mean_target, slopes, bag_share: bag_share.min(1.0) }, in_bags))
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.weights[..])
    }

    /// The typical size of a step between two periods. One large step is a change that is over, and counts for little.
    pub fn drift(&self) -> f64 {
        let of_bases = self.weights.chunks_exact(self.weights.len() / self.bases.len());
        let steps = of_bases.take(self.bases.period_effects().start).skip(1);
        robust_rms(&steps.map(|bags| mean(bags.iter().copied())).collect::<Vec<_>>())
    }

    pub fn votes(&self, point: &[f64], time: f64) -> Vec<f64> {
        wide(
            #[inline(always)]
            || {
                let mut bases = vec![0.0; self.bases.len()];
                self.bases.evaluate(point, time, &mut bases);
                let bags = self.weights.len() / bases.len();
                let mut votes = vec![self.mean_target; bags];
                add_all_scaled(&mut votes, bases.len(), |basis| (bases[basis], &self.weights[basis * bags..][..bags]));
                votes
            },
        )
    }

    /// A project's location on log effort, and the variance that is particular to it.
    pub fn combine(&self, encoder: &Encoder, values: &[Value], votes: &[f64], in_bag: InBag) -> (f64, f64) {
        let (location, between_bags) = in_bag.out_of_bag(votes);
        let variance = self.bag_share * between_bags + encoder.blank_variance(values, &self.slopes);
        (location + encoder.estimate(values).map_or(0.0, f64::ln), variance)
    }
}

fn design(bases: &Bases, pools: &[Pool], (points, times): (&[Vec<f64>], &[f64]), targets: Vec<f64>) -> Design {
    let mut values = DMatrix::zeros(bases.len(), points.len());
    values.as_mut_slice().par_chunks_mut(bases.len()).zip(points).zip(times).for_each(|((out, point), time)| {
        wide(
            #[inline(always)]
            || bases.evaluate(point, *time, out),
        );
    });
    let pooled = pools.last().map_or(0, |pool| pool.span.end);
    Design { bases: values, targets, pooled, indicators: bases.indicators() }
}

impl Population<'_> {
    /// Finds the pools' variances and the projects' weights. This is done once, on real projects: in a bag,
    /// near-copies would pass for a history with little noise.
    fn reweight(
        &mut self,
        encoder: &Encoder,
        (bases, pools): (&Bases, &mut [Pool]),
        examples: &[&Example],
        penalty: f64,
        share: Subtask,
    ) -> Result<(), Cancelled> {
        let unblended = |row: usize, weight: f64| [(row, weight.sqrt()), (row, 0.0)];
        let rows = || spaced(examples.len(), MAX_SAMPLE);
        let unweighted = Sample::of(&self.design, &rows().map(|row| unblended(row, 1.0)).collect::<Vec<_>>());
        for _ in 0..REWEIGHTING_ROUNDS {
            // Most projects keep their whole weight, and cost nothing more.
            let removed =
                rows().filter(|&row| self.weights[row] < 1.0).map(|row| unblended(row, 1.0 - self.weights[row]));
            let fit = pooled::fit(&unweighted.downdated(&removed.collect::<Vec<_>>()), pools, penalty);
            fit.reestimate(pools);
            let slopes = &fit.weights.as_slice()[bases.linear()];
            self.weights.par_iter_mut().enumerate().with_min_len(500).for_each(|(row, weight)| {
                let fitted = wide(
                    #[inline(always)]
                    || dot(self.design.project(row), fit.weights.as_slice()),
                );
                let variance = fit.noise + encoder.blank_variance(examples[row].values, slopes);
                let excess = ((self.design.targets[row] - fitted) / self.priors.robust_threshold).powi(2);
                *weight = (fit.noise / variance.max(excess)).max(1e-3);
            });
            share.one_of(REWEIGHTING_ROUNDS).finish()?;
        }
        Ok(())
    }

    /// A partner from outside the bag would leak into its out-of-bag errors, and the furthest of all projects would
    /// lend the same few outliers to every bag.
    fn draw(&self, random: &mut Random) -> Vec<Member> {
        let counts = bag::resample(self.points.len(), self.points.len().min(MAX_BAG_ROWS), random);
        let drawn: Vec<_> = (0..counts.len()).filter(|&row| counts[row] > 0).collect();
        bag::displace(&counts, |row, _| {
            let distance = |other: usize| squared_distance(&self.points[row], &self.points[other]);
            let partners = drawn.sample(random, self.priors.partners).map(|&other| (distance(other), other));
            partners.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(row, |(_, other)| other)
        })
    }

    /// Synthetic projects are mixed from bases, not from features, so that a true curve is not pulled straight.
    fn sample(&self, members: &[Member]) -> Sample<'_> {
        let displacement = self.priors.displacement;
        let blend = |member: &Member| -> Blend {
            let root = member.mix(displacement, |row| self.weights[row].recip()).recip().sqrt();
            let (toward, part) = member.toward.map_or((member.row, 0.0), |other| (other, displacement));
            [(member.row, root * (1.0 - part)), (toward, root * part)]
        };
        Sample::of(&self.design, &members.iter().map(blend).collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// NumPy 2.4.6: `mean([1, 4, 6])` and `var([1, 4, 6], ddof=1)`.
    #[test]
    fn a_past_project_is_judged_by_the_bags_that_did_not_draw_it() {
        let (mean, variance) = InBag(0b00110).out_of_bag(&[1.0, 50.0, 70.0, 4.0, 6.0]);
        assert!((mean - 3.666_666_667).abs() < 1e-8 && (variance - 6.333_333_333).abs() < 1e-8);
    }
}
