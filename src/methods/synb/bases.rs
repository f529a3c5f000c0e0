//! The bases that each RVM is offered, in order, for a project at the point x:
//!
//! | basis | value |
//! | --- | --- |
//! | bias | 1 |
//! | steps and period effects | see `periods.rs` |
//! | Gaussian, of two widths c | exp(−‖x − landmark‖² / 2c²) |
//! | linear | xⱼ |
//! | hinge | xⱼ's distance past a knot, toward the nearer edge of the history, and no further than that edge |
//! | product of the ratings | Σ sⱼxⱼ / ‖s‖, where sⱼ is the standard deviation of a rating's log |
//!
//! All but the last two kinds belong to a pool.

use std::ops::Range;

use nalgebra::DMatrix;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use serde::{Deserialize, Serialize};

use super::Priors;
use super::encoder::Encoder;
use super::periods::Periods;
use super::pooled::Pool;
use super::timeline::NOW;
use crate::stats::random::{Random, spaced};
use crate::stats::summary::{quantile, sorted, variance};
use crate::stats::vector::{decay, dot, squared_distances};

/// Landmarks, knots and the pools' variances are found on an even sample of so many projects.
pub const MAX_SAMPLE: usize = 2_000;
/// Past this many numbers, none has hinges. Each has at most the second so many.
const MAX_HINGES: (usize, usize) = (40, 7);
/// Past this many numbers, they get no pool, and only those with a strong effect count.
const MAX_POOLED_NUMBERS: usize = 300;

#[derive(Debug, Serialize, Deserialize)]
pub struct Bases {
    indicator_count: usize,
    /// Listed axis by axis.
    landmarks: Vec<f64>,
    landmark_count: usize,
    /// 1 / 2c² for each width.
    sharpness: [f64; 2],
    periods: Periods,
    hinges: Vec<Hinge>,
    /// For each number, its weight in the product of the ratings.
    product: Vec<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Hinge {
    axis: usize,
    knot: f64,
    edge: f64,
}

impl Bases {
    pub fn new(encoder: &Encoder, points: &[Vec<f64>], periods: Periods, priors: &Priors, random: &mut Random) -> Self {
        let rows: Vec<_> = spaced(points.len(), MAX_SAMPLE).collect();
        let sample = DMatrix::from_fn(rows.len(), encoder.dimensions(), |row, axis| points[rows[row]][axis]);
        // The mean squared distance between two projects.
        let typical: f64 = sample.column_iter().map(|axis| 2.0 * variance(axis.as_slice())).sum();
        let chosen = landmarks(&sample, typical, priors, random);
        Self {
            indicator_count: encoder.indicator_count,
            landmarks: sample.select_rows(&chosen).data.into(),
            landmark_count: chosen.len(),
            sharpness: priors.kernel_widths.map(|width| 0.5 / (width * width * typical.max(f64::EPSILON))),
            periods,
            hinges: hinges(encoder, &sample, priors),
            product: product(encoder, priors),
        }
    }

    pub fn len(&self) -> usize {
        self.linear().end + self.hinges.len() + 1
    }

    /// Where the linear bases lie among all.
    pub fn linear(&self) -> Range<usize> {
        let start = self.period_effects().end + 2 * self.landmark_count;
        start..start + self.indicator_count + self.product.len()
    }

    /// The indicator bases, which come first among the linear ones.
    pub fn indicators(&self) -> Range<usize> {
        self.linear().start..self.linear().start + self.indicator_count
    }

    pub fn period_effects(&self) -> Range<usize> {
        1 + self.periods.steps()..1 + 2 * self.periods.steps()
    }

    #[inline(always)]
    pub fn evaluate(&self, point: &[f64], time: f64, out: &mut [f64]) {
        let (bias, rest) = out.split_at_mut(1);
        let (periods, rest) = rest.split_at_mut(2 * self.periods.steps());
        let (broad, rest) = rest.split_at_mut(self.landmark_count);
        let (narrow, rest) = rest.split_at_mut(self.landmark_count);
        let (linear, rest) = rest.split_at_mut(point.len());
        let (hinges, product) = rest.split_at_mut(self.hinges.len());
        bias[0] = 1.0;
        self.periods.evaluate(time, periods);
        squared_distances(point, &self.landmarks, broad);
        for (broad, narrow) in broad.iter_mut().zip(narrow) {
            (*broad, *narrow) = (decay(self.sharpness[0] * *broad), decay(self.sharpness[1] * *broad));
        }
        linear.copy_from_slice(point);
        for (value, Hinge { axis, knot, edge }) in hinges.iter_mut().zip(&self.hinges) {
            *value = (point[*axis].clamp(knot.min(*edge), knot.max(*edge)) - knot).abs();
        }
        product[0] = dot(&self.product, &point[self.indicator_count..]);
    }

    /// The pools, which cover the first bases with no gap. Each is scaled so that a prior variance of 1 gives its
    /// bases together about that variance.
    pub fn pools(&self, encoder: &Encoder, priors: &Priors) -> Vec<Pool> {
        let (count, linear, effects) = (self.landmark_count, self.linear(), self.period_effects());
        let mut at_landmarks = DMatrix::zeros(self.len(), count);
        for (landmark, mut column) in at_landmarks.column_iter_mut().enumerate() {
            let point: Vec<_> = self.landmarks.iter().skip(landmark).step_by(count).copied().collect();
            self.evaluate(&point, NOW, column.as_mut_slice());
        }
        let (of_periods, usual) = (priors.period_variance, priors.pool_variance);
        let mut pools = vec![
            Pool::flat(0..1),
            Pool::independent(1..effects.start, effects.len() as f64 / 4.0, of_periods),
            Pool::independent(effects.clone(), 1.0, of_periods),
        ];
        for start in [effects.end, effects.end + count] {
            pools.push(Pool::kernel(start..start + count, at_landmarks.rows(start, count).into_owned(), usual));
        }
        let shifted = |span: &Range<usize>| linear.start + span.start..linear.start + span.end;
        pools.extend(encoder.factors.iter().map(|factor| Pool::independent(shifted(&factor.span), 1.0, usual)));
        if encoder.numbers.len() <= MAX_POOLED_NUMBERS {
            let numbers = linear.start + self.indicator_count..linear.end;
            pools.push(Pool::independent(numbers, encoder.numbers.len() as f64, usual));
        }
        pools.retain(|pool| !pool.span.is_empty());
        pools
    }
}

/// As k-means++ seeds its centres: each is drawn with odds by its squared distance from those before it. A project
/// within a quarter of the narrow width of a landmark is never drawn.
fn landmarks(points: &DMatrix<f64>, typical: f64, priors: &Priors, random: &mut Random) -> Vec<usize> {
    let close = (priors.kernel_widths[1] / 4.0).powi(2) * typical;
    let mut nearest = vec![f64::MAX; points.nrows()];
    let (mut distances, mut chosen) = (nearest.clone(), Vec::new());
    while chosen.len() < priors.landmarks && typical > 0.0 {
        let odds = nearest.iter().map(|&distance| if distance > close { distance.min(typical) } else { 0.0 });
        let Ok(next) = WeightedIndex::new(odds).map(|odds| odds.sample(random)) else { break };
        chosen.push(next);
        squared_distances(points.row(next).transpose().as_slice(), points.as_slice(), &mut distances);
        nearest.iter_mut().zip(&distances).for_each(|(nearest, distance)| *nearest = nearest.min(*distance));
    }
    chosen
}

/// Their knots lie at evenly spaced quantiles.
fn hinges(encoder: &Encoder, sample: &DMatrix<f64>, priors: &Priors) -> Vec<Hinge> {
    let most = if encoder.numbers.len() <= MAX_HINGES.0 { MAX_HINGES.1 } else { 0 };
    let count = (sample.nrows() / priors.projects_per_hinge).min(most);
    let of_numbers = (encoder.indicator_count..).zip(&encoder.numbers).flat_map(|(axis, (_, scale))| {
        let (scores, (low, high)) = (sorted(sample.column(axis).iter().copied()), scale.range);
        let mut knots: Vec<_> = (1..=count).map(|knot| quantile(&scores, knot as f64 / (count + 1) as f64)).collect();
        knots.dedup();
        knots.retain(|knot| low < *knot && *knot < high);
        knots.into_iter().map(move |knot| Hinge { axis, knot, edge: if knot < 0.0 { low } else { high } })
    });
    of_numbers.collect()
}

/// Ratings often all point one way, as COCOMO's multipliers do.
fn product(encoder: &Encoder, priors: &Priors) -> Vec<f64> {
    let weights: Vec<_> = encoder.numbers.iter().map(|(_, scale)| scale.rating_spread).collect();
    let is_enough = weights.iter().filter(|weight| **weight > 0.0).count() >= priors.min_ratings;
    let scale = if is_enough { dot(&weights, &weights).sqrt().recip() } else { 0.0 };
    weights.iter().map(|weight| scale * weight).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The Gaussians are scikit-learn 1.9.1's `rbf_kernel([[0.3, -1]], [[1, 0.5]], gamma=0.4)`, and its square.
    #[test]
    fn each_basis_has_its_value() {
        let bases = Bases {
            indicator_count: 0,
            landmarks: vec![1.0, 0.5],
            landmark_count: 1,
            sharpness: [0.4, 0.8],
            periods: Periods::of(&[], 0),
            hinges: vec![Hinge { axis: 1, knot: -0.2, edge: -0.7 }],
            product: vec![0.6, 0.8],
        };
        let (mut values, gaussian) = ([0.0; 7], 0.334_205_23);
        bases.evaluate(&[0.3, -1.0], NOW, &mut values);
        let expected = [1.0, gaussian, gaussian * gaussian, 0.3, -1.0, 0.5, -0.62];
        assert!(values.iter().zip(expected).all(|(value, expected)| (value - expected).abs() < 1e-6), "{values:?}");
    }
}
