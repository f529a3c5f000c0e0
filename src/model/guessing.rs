//! The effort of a project some of whose numbers are guesses: a mixture over what they may turn out to be.

use std::f64::consts::SQRT_2;
use std::sync::{Arc, LazyLock};

use statrs::distribution::{ContinuousCDF, Normal};

use crate::history::{Description, NumberRange, Value};
use crate::methods::Distribution;
use crate::methods::distribution::Simulated;
use crate::stats::random::{shuffled, stream};
use crate::stats::summary::{sorted, variance, weighted_mean};

const VARIANTS: usize = 64;
const DRAWS: usize = 1_597;
/// Its multiples spread evenly, and deal the draws to the variants so that neighbours get unlike ones.
const GOLDEN: f64 = 0.618_033_988_749_894_9;
const SHUFFLES: usize = 100;

/// For each guess, a normal score for each variant. Each has a variance of 1, and any two add up as if independent.
static SCORES: LazyLock<Vec<Vec<f64>>> = LazyLock::new(|| {
    let score = |variant: usize| Normal::standard().inverse_cdf((variant as f64 + 0.5) / VARIANTS as f64);
    let spread = variance(&(0..VARIANTS).map(score).collect::<Vec<_>>()).sqrt();
    let in_order: Vec<_> = (0..VARIANTS).map(|variant| score(variant) / spread).collect();
    let misfit = |first: &[f64], second: &[f64], sign: f64| -> f64 {
        let sums = sorted(first.iter().zip(second).map(|(a, b)| (a + sign * b) / SQRT_2));
        sums.iter().zip(&in_order).map(|(sum, normal)| (sum - normal).powi(2)).sum()
    };
    let (mut all, mut random) = (vec![in_order.clone()], stream(0, 0));
    while all.len() < NumberRange::LIMIT {
        let tried = (0..SHUFFLES).map(|_| {
            let scores: Vec<_> = shuffled(VARIANTS, &mut random).into_iter().map(|place| in_order[place]).collect();
            (
                all.iter().map(|earlier| misfit(earlier, &scores, 1.0) + misfit(earlier, &scores, -1.0)).sum::<f64>(),
                scores,
            )
        });
        all.extend(tried.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, scores)| scores));
    }
    all
});

/// The project with each guess replaced by a value.
pub fn settled(project: &Description, value: impl Fn(usize, NumberRange) -> f64) -> Description {
    let mut settled = Description { guesses: Vec::new(), ..project.clone() };
    let mut guesses = project.guesses.clone();
    // The order in which they were given must not change the answer.
    guesses.sort_by_key(|guess| guess.column);
    for (place, guess) in guesses.into_iter().enumerate() {
        settled.values[guess.column] = Value::Number(value(place, guess));
    }
    settled
}

/// What the project may turn out to be, each as likely as the next. Guesses are taken to be out independently.
pub fn variants(project: &Description) -> impl Iterator<Item = Description> {
    (0..VARIANTS).map(|variant| settled(project, |place, guess| guess.at(SCORES[place % NumberRange::LIMIT][variant])))
}

/// Of distributions with their weights, which are above zero.
pub fn mixture(parts: &[(Arc<dyn Distribution>, f64)]) -> Simulated {
    let ends = parts.iter().scan(0.0, |sum, (_, weight)| {
        *sum += weight;
        Some(*sum)
    });
    let ends: Vec<_> = ends.collect();
    let draw = |draw: usize| {
        let place = ((draw as f64 + 0.5) * GOLDEN).fract() * ends[ends.len() - 1];
        parts[ends.partition_point(|end| *end < place)].0.quantile((draw as f64 + 0.5) / DRAWS as f64)
    };
    let expected = weighted_mean(parts.iter().map(|(effort, weight)| (effort.expected(), *weight)));
    Simulated { sorted_draws: sorted((0..DRAWS).map(draw)), expected }
}
