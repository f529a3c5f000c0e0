//! What the ensemble leaves over, learned from sparse terms: where a kind of work really lands, how
//! widely it spreads, to which side, and how often it takes exactly its estimate.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Depth;
use super::online::{Gaussian, Learned, Lesson, Outcome};
use super::terms::{GROUPS, Group, Term, TermTable};
use crate::methods::progress::{Cancelled, Share};
use crate::stats::glm::Loss;
use crate::stats::logit;
use crate::stats::summary::{mean, robust_rms};

/// Prior variances before tuning, in the order of [`Group`].
const LEVEL_PRIORS: [f64; GROUPS] = [0.05, 0.01, 0.01, 0.05, 0.3, 0.02, 0.05, 0.3];
const SPREAD_PRIORS: [f64; GROUPS] = [0.02, 0.02, 0.01, 0.03, 0.02, 0.1, 0.01, 0.1];
const SIDE_PRIORS: [f64; GROUPS] = [0.01, 0.005, 0.005, 0.02, 0.005, 0.02, 0.005, 0.02];
const EXACT_PRIORS: [f64; GROUPS] = [0.3, 0.3, 0.1, 1.0, 0.3, 0.3, 0.8, 2.0];
/// No history is trusted to be more regular than this, in log effort.
const MIN_SPREAD: f64 = 0.005;
/// At least this share of the errors' variance is common to all projects.
const LEAST_COMMON: f64 = 0.3;
/// The mean size of a normal error of unit spread.
pub const MEAN_SIZE: f64 = 0.8;

/// A project's forecast, before its shape is known.
#[derive(Clone, Copy, Debug)]
pub struct Guess {
    /// Log effort.
    pub centre: f64,
    pub log_spread: f64,
    /// Added to the log spread above the centre, and taken from it below.
    pub lean: f64,
    /// The log of how much errors are stretched past the [`KNEE`].
    pub tail: f64,
    /// The log odds that the effort is exactly the team's estimate.
    pub exact: f64,
}

impl Guess {
    /// How far a log effort lies from the centre, in spreads of that side.
    pub fn error(&self, log_effort: f64) -> f64 {
        let miss = log_effort - self.centre;
        stretched(miss / (self.log_spread + miss.signum() * self.lean).exp(), (-self.tail).exp())
    }
}

/// Where the tails begin, in spreads.
pub const KNEE: f64 = 1.0;

/// An error whose part past the knee is multiplied by `stretch`.
#[inline]
pub fn stretched(error: f64, stretch: f64) -> f64 {
    let within = error.clamp(-KNEE, KNEE);
    within + stretch * (error - within)
}

/// What the ensemble says of a project.
#[derive(Clone, Copy)]
pub struct Rough {
    pub centre: f64,
    /// The variance that is particular to the project: the bags' disagreement, and its gaps.
    pub doubt: f64,
}

/// A finished project, as the ensemble saw it from outside its bags.
pub struct Case {
    pub rough: Rough,
    pub log_effort: f64,
    pub is_exact: bool,
}

/// What a term adds to each part of a guess, in the order of [`Sums`]' fields.
type Effects = [f32; 6];

#[derive(Clone, Copy, Default)]
struct Sums {
    level: f64,
    level_doubt: f64,
    spread: f64,
    median: f64,
    lean: f64,
    exact: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Refinement {
    effects: FxHashMap<u64, Effects>,
    /// The unit in which levels are learned.
    unit: f64,
    /// The variance that all projects have.
    noise: f64,
    /// The log odds of an exact estimate over the whole history.
    exact: f64,
    /// The variance of a category that was never seen.
    newcomer_doubt: f64,
}

impl Refinement {
    /// Also gives each case's guess from learners that had not seen it.
    pub fn fit(
        table: &TermTable,
        cases: &[Case],
        is_dated: bool,
        depth: Depth,
        share: Share,
    ) -> Result<(Self, Vec<Guess>), Cancelled> {
        let learn = |loss, priors: [f64; GROUPS], scepticism, outcomes| {
            Lesson { table, loss, outcomes, is_dated, priors, scepticism, depth }.learn(share.part(0.2))
        };
        let exact_count = cases.iter().filter(|case| case.is_exact).count() as f64;
        let inexact = || (0..cases.len()).filter(|&row| !cases[row].is_exact);
        let misses = |sums: &[Sums], unit: f64| -> Vec<f64> {
            inexact().map(|row| cases[row].log_effort - cases[row].rough.centre - unit * sums[row].level).collect()
        };
        let outcomes = |of: &dyn Fn(usize) -> Outcome| {
            (0..cases.len()).map(|row| (!cases[row].is_exact).then(|| of(row))).collect()
        };
        let plain = |observed| Outcome::new(observed, 0.0);
        let mut sums = vec![Sums::default(); cases.len()];
        let mut refinement = Self {
            effects: FxHashMap::default(),
            unit: spread_of(&misses(&sums, 0.0)),
            noise: 0.0,
            exact: if exact_count > 0.0 { logit(exact_count / (cases.len() as f64 + 1.0)) } else { NEVER },
            newcomer_doubt: 0.0,
        };
        let note = |sums: &mut [Sums], learned: &Learned, set: fn(&mut Sums, Gaussian)| {
            sums.iter_mut().zip(&learned.held_out).for_each(|(sums, predicted)| set(sums, *predicted));
        };

        let unit = refinement.unit;
        let level = learn(
            Loss::Centre,
            LEVEL_PRIORS,
            1.5,
            outcomes(&|row| plain((cases[row].log_effort - cases[row].rough.centre) / unit)),
        )?;
        note(&mut sums, &level, |sums, predicted| {
            (sums.level, sums.level_doubt) = (predicted.mean, predicted.variance)
        });
        let common = spread_of(&misses(&sums, unit)).powi(2);
        let particular = mean(inexact().map(|row| refinement.doubt(cases[row].rough, sums[row]).min(4.0 * common)));
        refinement.noise = (common - particular).max(LEAST_COMMON * common);

        let error =
            |sums: &[Sums], row: usize| refinement.combine(cases[row].rough, sums[row]).error(cases[row].log_effort);
        let size = mean(inexact().map(|row| error(&sums, row).abs().min(4.0))).max(1e-3).ln();
        let spread =
            learn(Loss::Size, SPREAD_PRIORS, -2.0, outcomes(&|row| Outcome::new(error(&sums, row).abs(), size)))?;
        note(&mut sums, &spread, |sums, predicted| sums.spread = predicted.mean);
        let median = learn(Loss::Median, SIDE_PRIORS, 2.0, outcomes(&|row| plain(error(&sums, row))))?;
        note(&mut sums, &median, |sums, predicted| sums.median = predicted.mean);
        let lean = learn(
            Loss::Size,
            SIDE_PRIORS,
            2.0,
            outcomes(&|row| {
                let error = error(&sums, row);
                Outcome { observed: error.abs(), offset: size, sign: error.signum() }
            }),
        )?;
        note(&mut sums, &lean, |sums, predicted| sums.lean = predicted.mean);
        let hit = |case: &Case| (exact_count > 0.0).then_some(Outcome::new(f64::from(case.is_exact), refinement.exact));
        let exact = learn(Loss::Odds, EXACT_PRIORS, 1.0, cases.iter().map(hit).collect())?;
        note(&mut sums, &exact, |sums, predicted| sums.exact = predicted.mean);

        for (term, (key, _)) in table.vocabulary.iter().enumerate() {
            let [level, spread, median, lean, exact] =
                [&level, &spread, &median, &lean, &exact].map(|learned| learned.weights[term]);
            let effects = [level.mean, level.variance, spread.mean, median.mean, lean.mean, exact.mean]
                .map(|effect| effect as f32);
            if effects != [0.0; 6] {
                refinement.effects.insert(*key, effects);
            }
        }
        refinement.newcomer_doubt = level.unseen[Group::Rare as usize];
        let guesses = cases.iter().zip(sums).map(|(case, sums)| refinement.combine(case.rough, sums)).collect();
        Ok((refinement, guesses))
    }

    /// Adds to the levels of terms, in log effort.
    pub fn add_levels(&mut self, levels: &[(u64, f64)]) {
        levels.iter().for_each(|&(key, level)| self.effects.entry(key).or_default()[0] += (level / self.unit) as f32);
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        self.effects.capacity() * size_of::<(u64, Effects)>()
    }

    pub fn guess(&self, rough: Rough, terms: &[Term]) -> Guess {
        let mut sums = Sums::default();
        for term in terms {
            let Some(effects) = self.effects.get(&term.key) else {
                sums.level_doubt += if term.group == Group::Rare { self.newcomer_doubt } else { 0.0 };
                continue;
            };
            let [level, level_doubt, spread, median, lean, exact] =
                effects.map(|effect| f64::from(effect) * term.value);
            sums.level += level;
            sums.level_doubt += level_doubt * term.value;
            sums.spread += spread;
            sums.median += median;
            sums.lean += lean;
            sums.exact += exact;
        }
        self.combine(rough, sums)
    }

    fn doubt(&self, rough: Rough, sums: Sums) -> f64 {
        rough.doubt + self.unit.powi(2) * sums.level_doubt
    }

    fn combine(&self, rough: Rough, sums: Sums) -> Guess {
        let log_spread = (self.noise + self.doubt(rough, sums)).ln() / 2.0 + sums.spread.clamp(-3.0, 3.0);
        Guess {
            centre: rough.centre + self.unit * sums.level + log_spread.exp() * sums.median,
            log_spread,
            lean: sums.lean.clamp(-1.5, 1.5),
            tail: 0.0,
            exact: self.exact + sums.exact,
        }
    }
}

/// The log odds of what does not happen.
pub const NEVER: f64 = -1e3;

/// A handful of errors is made up to four with errors of a half, as from a team that misses by 65%.
pub fn spread_of(misses: &[f64]) -> f64 {
    let made_up = std::iter::repeat_n(0.5, 4usize.saturating_sub(misses.len()));
    robust_rms(&misses.iter().copied().chain(made_up).collect::<Vec<_>>()).max(MIN_SPREAD)
}
