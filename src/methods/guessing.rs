//! The effort of a project some of whose numbers are guesses: a mixture over what they may turn out to be.

use std::sync::{Arc, LazyLock};

use statrs::distribution::{ContinuousCDF, Normal};

use super::Distribution;
use super::distribution::Simulated;
use crate::history::{Description, Guess, Value};
use crate::stats::random::{shuffled, stream};
use crate::stats::summary::{correlation, mean, sorted, variance};

const VARIANTS: usize = 32;
const DRAWS: usize = 48 * VARIANTS;
/// Deals the draws to the variants so that neighbours get unlike ones. It shares no factor with their number.
const STRIDE: usize = 13;
const SHUFFLES: usize = 200;

/// For each guess, a normal score for each variant. Each has a variance of 1, and they hardly correlate.
static SCORES: LazyLock<Vec<Vec<f64>>> = LazyLock::new(|| {
    let score = |variant: usize| Normal::standard().inverse_cdf((variant as f64 + 0.5) / VARIANTS as f64);
    let spread = variance(&(0..VARIANTS).map(score).collect::<Vec<_>>()).sqrt();
    let in_order: Vec<_> = (0..VARIANTS).map(|variant| score(variant) / spread).collect();
    let (mut all, mut random) = (vec![in_order.clone()], stream(0, 0));
    while all.len() < Guess::LIMIT {
        let tried = (0..SHUFFLES).map(|_| {
            let scores: Vec<_> = shuffled(VARIANTS, &mut random).into_iter().map(|place| in_order[place]).collect();
            (all.iter().map(|earlier| correlation(earlier, &scores).powi(2)).sum::<f64>(), scores)
        });
        all.extend(tried.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, scores)| scores));
    }
    all
});

/// The project with each guess replaced by a value.
pub fn settled(project: &Description, value: impl Fn(usize, Guess) -> f64) -> Description {
    let mut settled = Description { guesses: Vec::new(), ..project.clone() };
    let mut guesses = project.guesses.clone();
    // The order in which they were given must not change the answer.
    guesses.sort_by_key(|guess| guess.column);
    for (place, guess) in guesses.into_iter().enumerate() {
        settled.values[guess.column] = Value::Number(value(place, guess));
    }
    settled
}

/// Guesses are taken to be out independently of each other.
pub fn mixture(project: &Description, effort_of: impl Fn(&Description) -> Arc<dyn Distribution>) -> Simulated {
    let variant = |variant: usize| settled(project, |place, guess| guess.at(SCORES[place % Guess::LIMIT][variant]));
    let efforts: Vec<_> = (0..VARIANTS).map(|index| effort_of(&variant(index))).collect();
    let draws = (0..DRAWS).map(|draw| efforts[draw * STRIDE % VARIANTS].quantile((draw as f64 + 0.5) / DRAWS as f64));
    Simulated { sorted_draws: sorted(draws), expected: mean(efforts.iter().map(|effort| effort.expected())) }
}
