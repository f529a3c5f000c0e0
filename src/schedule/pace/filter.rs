//! A state-space model of weekly counts, filtered as a dynamic generalised linear model (West, Harrison and Migon, 1985):
//!
//! ```text
//! countₖ has mean μₖ = exposureₖ exp(levelₖ + swingₖ), and variance φ μₖ
//! levelₖ = levelₖ₋₁ + N(0, drift), and now and then a jump
//! swingₖ = ρ swingₖ₋₁ + N(0, (1 − ρ²) swing)
//! ```
//!
//! Now and then the team takes a break of up to a few weeks, in which it finishes little, or has one odd week.
//! The three variances are not known. A grid of them is filtered, and each is weighted by how well it forecast each
//! next week (dynamic model averaging: Raftery, Kárný and Ettler, 2010).

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::gamma::ln_gamma;

use crate::schedule::Priors;
use crate::schedule::series::halved;

const DISPERSIONS: [f64; 12] = [0.03, 0.1, 0.25, 0.45, 0.7, 1.0, 1.5, 2.3, 3.5, 5.5, 9.0, 15.0];
/// These two are standard deviations.
const DRIFTS: [f64; 4] = [0.012, 0.035, 0.08, 0.14];
const SWINGS: [f64; 4] = [0.04, 0.15, 0.3, 0.55];
/// The level starts from the mean of so many weeks, with a variance of 1.
const FIRST_WEEKS: usize = 8;
/// The share of the usual work that is done in a week of a break, on average.
pub const IN_A_BREAK: f64 = 0.1;
/// The chance that a break goes on for another week, until it has lasted so many.
pub const BREAK_GOES_ON: (f64, f64) = (0.4, 4.0);
/// How many weeks the prior chance of a break is worth.
const BREAK_EVIDENCE: f64 = 50.0;
/// How many single odd weeks, such as one in which old tickets are closed, a team has for each lasting jump.
const ODD_WEEKS_A_JUMP: f64 = 4.0;
const NEGLIGIBLE_WEIGHT: f64 = 1e-4;

/// What is believed of the level and the swing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Belief {
    pub mean: [f64; 2],
    /// The level's variance, the covariance, and the swing's variance.
    pub covariance: [f64; 3],
}

/// One set of variances, and what it believes now.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub weight: f64,
    pub dispersion: f64,
    pub drift: f64,
    pub swing: f64,
    pub jump_chance: f64,
    /// The share of weeks that are breaks.
    pub break_share: f64,
    /// The chance that the last week was one.
    pub in_a_break: f64,
    pub belief: Belief,
}

/// A forecast of the mean rate over some weeks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ahead {
    pub log_rate: f64,
    pub variance: f64,
    pub dispersion: f64,
}

pub struct Filtered {
    pub candidates: Vec<Candidate>,
    /// What was forecast at the end of each week.
    pub forecasts: Vec<Ahead>,
}

/// A week's count, with the part of its probability that every candidate shares.
#[derive(Clone, Copy)]
struct Count {
    value: f64,
    ln_factorial: f64,
}

/// Each week's forecast looks `horizon` weeks ahead.
pub fn filter(counts: &[f64], exposures: &[f64], horizon: f64, priors: &Priors) -> Filtered {
    let sum = |values: &[f64]| values.iter().take(FIRST_WEEKS).sum::<f64>() + 0.5;
    let (level, forgetting) = ((sum(counts) / sum(exposures)).ln(), halved(1.0, priors.evidence_weeks));
    let (rho, counts) = (fading(1.0, priors), Vec::from_iter(counts.iter().map(|&count| Count::new(count))));
    let grid = DISPERSIONS
        .iter()
        .flat_map(|&phi| DRIFTS.iter().flat_map(move |&drift| SWINGS.map(|swing| (phi, drift, swing))));
    let runs = grid.map(|(dispersion, drift, swing)| {
        let belief = Belief { mean: [level, 0.0], covariance: [1.0, 0.0, swing * swing] };
        // The steadiest teams make no jumps either.
        let jump_chance = if drift > DRIFTS[0] { priors.jump_chance } else { 0.0 };
        let mut candidate = Candidate {
            weight: 0.0,
            dispersion,
            drift: drift * drift,
            swing: swing * swing,
            jump_chance,
            break_share: 0.0,
            in_a_break: 0.0,
            belief,
        };
        let (mut evidence, mut break_weeks, mut breaks) = (0.0, 0.0, 0.0);
        let weeks = counts.iter().zip(exposures).map(|(&count, &exposure)| {
            let break_chance = match break_weeks {
                ..0.5 => priors.break_chance,
                _ => BREAK_GOES_ON.0 * f64::from(break_weeks < BREAK_GOES_ON.1),
            };
            let (chance, was_a_break) = candidate.observe(count, exposure, break_chance, rho, priors);
            // A break that has run too long stays over, for as long as the weeks are as quiet.
            let goes_on = if break_chance == 0.0 && count.value == 0.0 { 1.0 } else { was_a_break };
            (evidence, break_weeks) = (forgetting * evidence + chance.ln(), goes_on * (break_weeks + 1.0));
            (breaks, candidate.in_a_break) = (breaks + was_a_break, was_a_break);
            candidate.belief
        });
        let beliefs: Vec<_> = weeks.collect();
        candidate.break_share =
            (breaks + BREAK_EVIDENCE * priors.break_chance) / (counts.len() as f64 + BREAK_EVIDENCE);
        let prior = priors.dispersion.at_log(dispersion) + priors.drift.at_log(drift) + priors.swing.at_log(swing);
        (prior + evidence, candidate, beliefs)
    });
    let mut runs: Vec<_> = runs.collect();
    let best = runs.iter().map(|run| run.0).fold(f64::MIN, f64::max);
    runs.retain(|run| (run.0 - best).exp() > NEGLIGIBLE_WEIGHT);
    let total: f64 = runs.iter().map(|run| (run.0 - best).exp()).sum();

    let mut filtered = Filtered { candidates: Vec::new(), forecasts: vec![Ahead::default(); counts.len()] };
    for (log_weight, candidate, beliefs) in runs {
        let weight = (log_weight - best).exp() / total;
        for (mean, belief) in filtered.forecasts.iter_mut().zip(beliefs) {
            let own = Candidate { belief, ..candidate }.ahead(horizon, priors);
            mean.log_rate += weight * own.log_rate;
            mean.variance += weight * own.variance;
            mean.dispersion += weight * own.dispersion;
        }
        filtered.candidates.push(Candidate { weight, ..candidate });
    }
    filtered
}

/// The share of a swing that is left after so many weeks.
pub fn fading(weeks: f64, priors: &Priors) -> f64 {
    (-weeks / priors.swing_weeks).exp()
}

impl Candidate {
    /// Moves on by a week, which leaves the share `rho` of a swing. Gives the probability of its count, and the
    /// probability that it was a break.
    fn observe(&mut self, count: Count, exposure: f64, break_chance: f64, rho: f64, priors: &Priors) -> (f64, f64) {
        let Belief { mean: [level, swing], covariance: [a, b, c] } = self.belief;
        let expected = (exposure * (level + rho * swing).exp()).max(1e-9);
        let moved = |jump: f64| Belief {
            mean: [level, rho * swing],
            covariance: [a + self.drift + jump, rho * b, rho * rho * c + (1.0 - rho * rho) * self.swing],
        };
        let updated = |jump: f64| moved(jump).updated(count, expected, self.dispersion);
        let (steady_chance, steady) = updated(0.0);
        let (jump_chance, jumped) =
            if self.jump_chance > 0.0 { updated(priors.jump_spread.powi(2)) } else { (0.0, steady) };
        // An odd week looks just like the first after a jump, but leaves the pace as it was.
        let (in_a_jump, is_odd) = (self.jump_chance * jump_chance, ODD_WEEKS_A_JUMP * self.jump_chance * jump_chance);
        let telling = (1.0 - (1.0 + ODD_WEEKS_A_JUMP) * self.jump_chance) * steady_chance + in_a_jump;
        let little = (IN_A_BREAK * expected).max(1e-9);
        let in_a_break = break_chance * (count.value * (little / (1.0 + little)).ln()).exp() / (1.0 + little);
        let untelling = (1.0 - break_chance) * is_odd + in_a_break;
        let chance = (1.0 - break_chance) * telling + untelling;
        self.belief = steady.mixed(jumped, in_a_jump / telling).mixed(moved(0.0), untelling / chance);
        (chance, in_a_break / chance)
    }

    fn ahead(&self, weeks: f64, priors: &Priors) -> Ahead {
        let (Belief { mean: [level, swing], covariance: [a, b, c] }, span) = (self.belief, weeks / priors.swing_weeks);
        // The share of today's swing, and of a swing's variance, that is left in a mean over those weeks.
        let (carried, averaged) = ((1.0 - (-span).exp()) / span, 2.0 * (span - 1.0 + (-span).exp()) / (span * span));
        let drift = self.drift + self.jump_chance * priors.jump_spread.powi(2);
        let to_come = drift * weeks / 3.0 + self.swing * (averaged - carried * carried);
        Ahead {
            log_rate: level + carried * swing,
            variance: a + 2.0 * carried * b + carried * carried * c + to_come,
            dispersion: self.dispersion,
        }
    }
}

impl Belief {
    /// One belief with the moments of a mixture, in which the other has this share.
    fn mixed(self, other: Self, share: f64) -> Self {
        let [x, y] = [0, 1].map(|part| other.mean[part] - self.mean[part]);
        let between = [x * x, x * y, y * y];
        Self {
            mean: [self.mean[0] + share * x, self.mean[1] + share * y],
            covariance: std::array::from_fn(|entry| {
                (1.0 - share) * (self.covariance[entry] + share * between[entry]) + share * other.covariance[entry]
            }),
        }
    }

    /// The count's probability, and the belief after it. The rate's prior is taken to be a gamma distribution.
    fn updated(self, count: Count, expected: f64, dispersion: f64) -> (f64, Self) {
        let Self { mean: [level, swing], covariance: [a, b, c] } = self;
        let variance = a + 2.0 * b + c;
        let shape = 1.0 / variance;
        let shift = ((shape + count.value / dispersion) / (shape + expected / dispersion)).ln();
        let learned = variance - 1.0 / (shape + count.value.midpoint(expected) / dispersion);
        let [x, y] = [(a + b) / variance, (b + c) / variance];
        let belief = Self {
            mean: [level + x * shift, swing + y * shift],
            covariance: [a - x * x * learned, b - x * y * learned, c - y * y * learned],
        };
        (count.probability(expected, dispersion * expected + variance * expected * expected).max(1e-300), belief)
    }
}

impl Count {
    fn new(value: f64) -> Self {
        Self { value, ln_factorial: ln_gamma(value + 1.0) }
    }

    /// Negative binomial or, for counts that vary less than Poisson ones, a rounded normal.
    fn probability(self, mean: f64, variance: f64) -> f64 {
        let count = self.value;
        if variance > 1.001 * mean {
            let (size, chance) = (mean * mean / (variance - mean), mean / variance);
            let ways = ln_gamma(count + size) - ln_gamma(size) - self.ln_factorial;
            return (ways + size * chance.ln() + count * (1.0 - chance).ln()).exp();
        }
        let above = |bound: f64| Normal::standard().sf((bound - mean) / (variance + 1.0 / 12.0).sqrt());
        (if count < 0.5 { 1.0 } else { above(count - 0.5) }) - above(count + 0.5)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probability_is_that_of_scipy() {
        // SciPy 1.17.1: nbinom.pmf(7, 5, 0.5).
        assert!((Count::new(7.0).probability(5.0, 10.0) - 0.080_566_406_25).abs() < 1e-12);
        let total: f64 = (0..40).map(|count| Count::new(count.into()).probability(3.0, 0.8)).sum();
        assert!((total - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_break_leaves_the_pace_as_it_was_and_a_long_silence_does_not() {
        let after = |weeks: usize| {
            filter(&[vec![10.0; 30], vec![0.0; weeks]].concat(), &[1.0; 42], 8.0, &Priors::default()).forecasts
                [29 + weeks]
                .log_rate
                .exp()
        };
        assert!(after(2) > 9.0 && after(12) < 2.0, "{} {}", after(2), after(12));
    }

    #[test]
    fn one_busy_week_leaves_a_steady_teams_usual_pace_likely() {
        let counts = [[6.0, 7.0].repeat(20), vec![13.0]].concat();
        let Ahead { log_rate, variance, .. } = filter(&counts, &[1.0; 41], 8.0, &Priors::default()).forecasts[40];
        assert!(log_rate.exp() < 8.5 && log_rate - 6.5f64.ln() < variance.sqrt(), "{} {variance}", log_rate.exp());
    }

    #[test]
    fn a_change_of_pace_is_followed_within_weeks() {
        let counts = [vec![10.0; 50], vec![25.0; 5]].concat();
        let forecasts = filter(&counts, &[1.0; 55], 8.0, &Priors::default()).forecasts;
        assert!(
            (forecasts[49].log_rate.exp() - 10.0).abs() < 0.5 && forecasts[54].log_rate.exp() > 22.0,
            "{forecasts:?}"
        );
    }
}
