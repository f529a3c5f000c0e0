//! The bags of synthetic projects, and the RVM on each.

use nalgebra::{DMatrix, DVector};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Depth;
use super::bases::Bases;
use super::encoder::Encoder;
use super::eras::{self, Eras};
use super::pooled::{self, Pool, Sample};
use crate::history::Value;
use crate::methods::bag::{self, Member};
use crate::methods::progress::{Cancelled, Share};
use crate::stats::random::{Random, spaced, stream};
use crate::stats::summary::mean;
use crate::stats::vector::squared_distance;
use crate::stats::vector::{add_scaled, wide};

pub const BAGS: usize = 48;
/// A bag of a long history draws only this many projects; the online terms then read every one.
const MAX_BAG_ROWS: usize = 1_200;
/// A repeat moves toward the furthest of this many projects of its own bag. Lenders from outside the
/// bag would leak into it, and the furthest of all would lend the same few outliers to every bag.
const RIVAL_PARTNERS: usize = 6;
/// ρ
const DISPLACEMENT: f64 = 0.1;
/// Near-copies make a bag overstate its evidence, so a basis costs more there.
const BAG_SURCHARGE: f64 = 1.5;
const MAX_PILOT_ROWS: usize = 2_500;
const SETTLING_ROUNDS: usize = 8;
/// A project that lies more deviations than this from the fit counts for less.
const SUSPECT_ERROR: f64 = 2.5;

#[derive(Debug, Serialize, Deserialize)]
pub struct Ensemble {
    bases: Bases,
    /// For each basis, its weight in every bag.
    weights: Vec<f64>,
    mean_target: f64,
    /// For each axis, the mean weight of its linear basis.
    pub slopes: Vec<f64>,
    /// The variance of the change of pace that is to come.
    pub drift: f64,
    /// The share of the history that a bag draws. Variance between bags is that of a model of so many projects.
    pub bag_share: f64,
}

/// A project to learn from.
pub struct Example<'a> {
    pub values: &'a [Value],
    pub target: f64,
    /// Its place in the history, from 0 to 1. With no dates, all work is at 1.
    pub time: f64,
}

/// The bags that a project was drawn into, as bits.
#[derive(Clone, Copy, Default)]
pub struct Drawn(u64);

/// What the bags say of a project.
#[derive(Clone, Copy)]
pub struct Votes(pub [f64; BAGS]);

impl Votes {
    /// The mean and variance among the bags that did not see the project.
    pub fn tally(&self, drawn: Drawn) -> (f64, f64) {
        let unseen = if drawn.0.count_ones() as usize + 2 > BAGS { u64::MAX } else { !drawn.0 };
        let votes = || self.0.iter().enumerate().filter(|(bag, _)| unseen >> bag & 1 == 1).map(|(_, vote)| *vote);
        let (centre, count) = (mean(votes()), votes().count() as f64);
        (centre, votes().map(|vote| (vote - centre).powi(2)).sum::<f64>() / (count - 1.0))
    }
}

struct Design {
    points: Vec<Vec<f64>>,
    /// A column for each project.
    bases: DMatrix<f64>,
    targets: Vec<f64>,
    /// How much each project counts: less if its effort looks mistyped, or it lacks a number that matters.
    trust: Vec<f64>,
}

impl Ensemble {
    /// The examples are in order of time.
    pub fn fit(
        encoder: &Encoder,
        examples: &[Example],
        (seed, depth): (u64, Depth),
        share: Share,
    ) -> Result<(Self, Vec<Drawn>), Cancelled> {
        let mean_target = mean(examples.iter().map(|example| example.target));
        let points: Vec<_> = examples.par_iter().map(|example| encoder.point(example.values)).collect();
        let times: Vec<_> = examples.iter().map(|example| example.time).collect();
        let bases = Bases::new(encoder, &points, Eras::of(&times), &mut stream(seed, BAGS as u64));
        let mut design =
            Design::new(&bases, points, &times, examples.iter().map(|example| example.target - mean_target).collect());
        let pools = design.settle(encoder, &bases, examples, share.part(0.2))?;
        let count = depth.bags(examples.len());
        let bags = (0..count).into_par_iter().map(|index| {
            let members = design.draw(&mut stream(seed, index as u64));
            let mut weights = pooled::fit(&design.sample(&members), &pools, BAG_SURCHARGE * charge(&bases)).weights;
            // No forecast knows the luck of its spell, so the errors that calibrate it must not either.
            weights.as_mut_slice()[bases.spells()].fill(0.0);
            share.part(0.8).one_of(count).finish()?;
            Ok((weights, members))
        });
        let bags = bags.collect::<Result<Vec<_>, _>>()?;
        let bags = || bags.iter().cycle().take(BAGS);
        let mut drawn = vec![Drawn::default(); examples.len()];
        for (index, (_, members)) in bags().enumerate() {
            members.iter().for_each(|member| drawn[member.row].0 |= 1 << index);
        }
        let of_basis = |basis: usize| bags().map(move |(weights, _)| weights[basis]);
        let slopes = bases.axes().map(|basis| mean(of_basis(basis))).collect();
        let drift = eras::drift(&bases.steps().map(|basis| mean(of_basis(basis))).collect::<Vec<_>>());
        let bag_share = (MAX_BAG_ROWS as f64 / examples.len() as f64).min(1.0);
        Ok((
            Self {
                weights: (0..bases.len()).flat_map(of_basis).collect(),
                bases,
                mean_target,
                slopes,
                drift,
                bag_share,
            },
            drawn,
        ))
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        size_of_val(&self.weights[..])
    }

    pub fn vote(&self, point: &[f64], time: f64) -> Votes {
        wide(
            #[inline(always)]
            || {
                let mut bases = vec![0.0; self.bases.len()];
                self.bases.evaluate(point, time, &mut bases);
                let mut votes = [self.mean_target; BAGS];
                for (basis, weights) in bases.iter().zip(self.weights.as_chunks::<BAGS>().0) {
                    add_scaled(&mut votes, *basis, weights);
                }
                Votes(votes)
            },
        )
    }
}

/// In nats. The more bases are on offer, the likelier that one fits by chance.
fn charge(bases: &Bases) -> f64 {
    (bases.len() as f64).ln()
}

impl Design {
    fn new(bases: &Bases, points: Vec<Vec<f64>>, times: &[f64], targets: Vec<f64>) -> Self {
        let mut values = DMatrix::zeros(bases.len(), points.len());
        values.as_mut_slice().par_chunks_mut(bases.len()).zip(&points).zip(times).for_each(|((out, point), time)| {
            wide(
                #[inline(always)]
                || bases.evaluate(point, *time, out),
            );
        });
        Self { bases: values, trust: vec![1.0; targets.len()], points, targets }
    }

    /// Finds the pools' variances and each project's trust. This is done once, on real projects:
    /// in a bag, near-copies would pass for a history with little noise.
    fn settle(
        &mut self,
        encoder: &Encoder,
        bases: &Bases,
        examples: &[Example],
        share: Share,
    ) -> Result<Vec<Pool>, Cancelled> {
        let mut pools = bases.pools(encoder);
        for _ in 0..SETTLING_ROUNDS {
            let fit = pooled::fit(&self.pilot(), &pools, charge(bases));
            fit.reestimate(&mut pools);
            let fitted = self.bases.tr_mul(&fit.weights);
            let slopes = &fit.weights.as_slice()[bases.axes()];
            for (row, trust) in self.trust.iter_mut().enumerate() {
                let spread =
                    fit.noise + encoder.gaps(examples[row].values).map(|axis| slopes[axis].powi(2)).sum::<f64>();
                let surprise = ((self.targets[row] - fitted[row]) / SUSPECT_ERROR).powi(2);
                *trust = (fit.noise / spread.max(surprise)).max(1e-3);
            }
            share.one_of(SETTLING_ROUNDS).finish()?;
        }
        Ok(pools)
    }

    fn pilot(&self) -> Sample {
        self.sample(
            &spaced(self.points.len(), MAX_PILOT_ROWS).map(|row| Member { row, toward: None }).collect::<Vec<_>>(),
        )
    }

    fn draw(&self, random: &mut Random) -> Vec<Member> {
        let counts = bag::resample(self.points.len(), self.points.len().min(MAX_BAG_ROWS), random);
        let drawn: Vec<_> = (0..counts.len()).filter(|&row| counts[row] > 0).collect();
        bag::displace(&counts, |row, _| {
            let distance = |other: usize| squared_distance(&self.points[row], &self.points[other]);
            let rivals = drawn.sample(random, RIVAL_PARTNERS).map(|&other| (distance(other), other));
            rivals.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(row, |(_, other)| other)
        })
    }

    /// Synthetic projects are mixed from bases, not from features, so a true curve is not pulled straight.
    fn sample(&self, members: &[Member]) -> Sample {
        let mut sample =
            Sample { bases: DMatrix::zeros(self.bases.nrows(), members.len()), targets: DVector::zeros(members.len()) };
        for ((member, mut bases), target) in members.iter().zip(sample.bases.column_iter_mut()).zip(&mut sample.targets)
        {
            let root = member.mix(DISPLACEMENT, |row| self.trust[row].recip()).recip().sqrt();
            let (toward, part) = member.toward.map_or((member.row, 0.0), |other| (other, DISPLACEMENT));
            bases.axpy(root * (1.0 - part), &self.bases.column(member.row), 0.0);
            bases.axpy(root * part, &self.bases.column(toward), 1.0);
            *target = root * member.mix(DISPLACEMENT, |row| self.targets[row]);
        }
        sample
    }
}
