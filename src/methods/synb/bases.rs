//! The bases that each RVM is offered, and the pools in which weak ones share a prior.
//!
//! In order: a bias, the eras, Gaussians of two widths on landmark projects, the point's own axes,
//! bends, and the product of the ratings. The last two belong to no pool.

use std::ops::Range;

use nalgebra::DMatrix;
use rand::distr::{Distribution, weighted::WeightedIndex};
use serde::{Deserialize, Serialize};

use super::encoder::Encoder;
use super::eras::Eras;
use super::pooled::Pool;
use crate::stats::random::{Random, spaced};
use crate::stats::summary::{quantile, sorted, variance};
use crate::stats::vector::{add_scaled, decay, dot, squared_distances};

/// As shares of the typical distance between two projects: one for trends, one for near twins.
const WIDTHS: [f64; 2] = [0.8, 0.25];
const MAX_LANDMARKS: usize = 100;
/// A project within this share of the typical squared distance of a landmark does not become another.
const CLOSE: f64 = 0.004;
/// Past this many numbers, their pool is made of their inner product with each landmark.
const MAX_POOLED_NUMBERS: usize = 150;
const MAX_BENT_NUMBERS: usize = 40;
const MAX_BENDS_A_NUMBER: usize = 7;
const ROWS_A_BEND: usize = 20;
const MIN_MULTIPLIED_RATINGS: usize = 3;
/// Past this many columns with flags, their flags share one pool.
const MAX_FLAG_POOLS: usize = 12;
/// Landmarks and knots are chosen among this many projects.
const SAMPLE: usize = 2_000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Bases {
    flag_count: usize,
    /// Listed axis by axis.
    landmarks: Vec<f64>,
    landmark_count: usize,
    /// 1 / 2c² for each width.
    sharpness: [f64; 2],
    eras: Eras,
    bends: Vec<Bend>,
    /// For each number, its weight in the log of the ratings' product. Ratings often all point one way.
    product: Vec<f64>,
}

/// A change of slope at a knot, which levels off at the edge of the history.
#[derive(Debug, Serialize, Deserialize)]
struct Bend {
    axis: usize,
    knot: f64,
    edge: f64,
}

impl Bases {
    pub fn new(encoder: &Encoder, points: &[Vec<f64>], eras: Eras, random: &mut Random) -> Self {
        let rows: Vec<_> = spaced(points.len(), SAMPLE).collect();
        let sample = DMatrix::from_fn(rows.len(), encoder.dimensions(), |row, axis| points[rows[row]][axis]);
        let typical: f64 = sample.column_iter().map(|axis| 2.0 * variance(axis.as_slice())).sum();
        let chosen = landmarks(&sample, typical, random);
        Self {
            flag_count: encoder.flag_count,
            landmarks: sample.select_rows(&chosen).data.into(),
            landmark_count: chosen.len(),
            sharpness: WIDTHS.map(|width| 0.5 / (width * width * typical.max(1e-9))),
            eras,
            bends: if encoder.numbers.len() <= MAX_BENT_NUMBERS { bends(encoder, &sample) } else { Vec::new() },
            product: product(encoder),
        }
    }

    pub fn len(&self) -> usize {
        self.axes().end + self.bends.len() + 1
    }

    /// Where the point's own axes lie among the bases.
    pub fn axes(&self) -> Range<usize> {
        let start = self.spells().end + self.landmark_count * (WIDTHS.len() + usize::from(self.is_wide()));
        start..start + self.flag_count + self.product.len()
    }

    /// Where the eras' steps lie.
    pub fn steps(&self) -> Range<usize> {
        1..self.spells().start
    }

    /// Where their spells lie.
    pub fn spells(&self) -> Range<usize> {
        1 + self.eras.len() / 2..1 + self.eras.len()
    }

    fn is_wide(&self) -> bool {
        self.product.len() > MAX_POOLED_NUMBERS
    }

    #[inline(always)]
    pub fn evaluate(&self, point: &[f64], time: f64, out: &mut [f64]) {
        let (count, numbers) = (self.landmark_count, &point[self.flag_count..]);
        let (bias, rest) = out.split_at_mut(1);
        let (eras, rest) = rest.split_at_mut(self.eras.len());
        let (broad, rest) = rest.split_at_mut(count);
        let (narrow, rest) = rest.split_at_mut(count);
        let (inner_products, rest) = rest.split_at_mut(if self.is_wide() { count } else { 0 });
        let (axes, rest) = rest.split_at_mut(point.len());
        let (bends, product) = rest.split_at_mut(self.bends.len());
        bias[0] = 1.0;
        self.eras.evaluate(time, eras);
        squared_distances(point, &self.landmarks, broad);
        for (broad, narrow) in broad.iter_mut().zip(narrow) {
            (*broad, *narrow) = (decay(self.sharpness[0] * *broad), decay(self.sharpness[1] * *broad));
        }
        if !inner_products.is_empty() {
            inner_products.fill(0.0);
            for (value, axis) in numbers.iter().zip(self.landmarks.chunks_exact(count).skip(self.flag_count)) {
                add_scaled(inner_products, value / numbers.len() as f64, axis);
            }
        }
        axes.copy_from_slice(point);
        for (value, Bend { axis, knot, edge }) in bends.iter_mut().zip(&self.bends) {
            *value = (point[*axis].clamp(knot.min(*edge), knot.max(*edge)) - knot).abs();
        }
        product[0] = dot(&self.product, numbers);
    }

    /// The pools, which cover the first bases with no gap. Each is scaled so that a prior variance of 1
    /// gives its bases together about that variance.
    pub fn pools(&self, encoder: &Encoder) -> Vec<Pool> {
        let (count, axes) = (self.landmark_count, self.axes());
        let mut at_landmarks = DMatrix::zeros(self.len(), count);
        for (landmark, mut column) in at_landmarks.column_iter_mut().enumerate() {
            let point: Vec<_> = self.landmarks.iter().skip(landmark).step_by(count).copied().collect();
            self.evaluate(&point, Eras::NOW, column.as_mut_slice());
        }
        let mut pools = vec![Pool::flat(0..1)];
        pools.extend(self.eras.pools(1));
        for start in (self.spells().end..axes.start).step_by(count.max(1)) {
            pools.push(Pool::kernel(start..start + count, at_landmarks.rows(start, count).into_owned()));
        }
        let flags = |span: &Range<usize>| axes.start + span.start..axes.start + span.end;
        let spans: Vec<_> =
            encoder.flagged.iter().map(|flagged| &flagged.span).filter(|span| !span.is_empty()).collect();
        if spans.len() <= MAX_FLAG_POOLS {
            pools.extend(spans.iter().map(|span| Pool::independent(flags(span), 1.0)));
        } else {
            pools.push(Pool::independent(flags(&(0..self.flag_count)), spans.len() as f64));
        }
        if !self.is_wide() && !encoder.numbers.is_empty() {
            pools.push(Pool::independent(axes.start + self.flag_count..axes.end, encoder.numbers.len() as f64));
        }
        pools
    }
}

/// Draws each landmark with odds by its squared distance from those before it, so repeats are never drawn.
fn landmarks(points: &DMatrix<f64>, typical: f64, random: &mut Random) -> Vec<usize> {
    let mut gaps = vec![f64::MAX; points.nrows()];
    let mut distances = gaps.clone();
    let mut chosen = Vec::new();
    while chosen.len() < MAX_LANDMARKS && typical > 0.0 {
        let odds = gaps.iter().map(|&gap| if gap > CLOSE * typical { gap.min(typical) } else { 0.0 });
        let Ok(next) = WeightedIndex::new(odds).map(|odds| odds.sample(random)) else { break };
        chosen.push(next);
        squared_distances(points.row(next).transpose().as_slice(), points.as_slice(), &mut distances);
        gaps.iter_mut().zip(&distances).for_each(|(gap, distance)| *gap = gap.min(*distance));
    }
    chosen
}

fn bends(encoder: &Encoder, sample: &DMatrix<f64>) -> Vec<Bend> {
    let count = (sample.nrows() / ROWS_A_BEND).min(MAX_BENDS_A_NUMBER);
    let of_numbers = (encoder.flag_count..).zip(&encoder.numbers).flat_map(|(axis, number)| {
        let scores = sorted(sample.column(axis).iter().copied());
        let mut knots: Vec<_> = (1..=count).map(|knot| quantile(&scores, knot as f64 / (count + 1) as f64)).collect();
        knots.dedup();
        let (low, high) = number.scale.range;
        knots.retain(|knot| low < *knot && *knot < high);
        knots.into_iter().map(move |knot| Bend { axis, knot, edge: if knot < 0.0 { low } else { high } })
    });
    of_numbers.collect()
}

fn product(encoder: &Encoder) -> Vec<f64> {
    let weights: Vec<_> = encoder.numbers.iter().map(|number| number.scale.rating_spread).collect();
    let is_enough = weights.iter().filter(|weight| **weight > 0.0).count() >= MIN_MULTIPLIED_RATINGS;
    let scale = if is_enough { dot(&weights, &weights).sqrt().recip() } else { 0.0 };
    weights.iter().map(|weight| scale * weight).collect()
}
