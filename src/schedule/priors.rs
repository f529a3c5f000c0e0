//! Every constant that the forecasts of dates depend on. They are stored with each model, so retuning one changes no
//! model that exists.

use serde::{Deserialize, Serialize};

/// A normal prior. Where a field says so, it is of a logarithm, and `centre` is then the median itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    pub centre: f64,
    pub spread: f64,
}

impl Prior {
    pub const fn new(centre: f64, spread: f64) -> Self {
        Self { centre, spread }
    }

    /// The log density, but for a constant.
    pub fn at(self, value: f64) -> f64 {
        -0.5 * ((value - self.centre) / self.spread).powi(2)
    }

    /// The same, for a prior of the value's logarithm.
    pub fn at_log(self, value: f64) -> f64 {
        -0.5 * ((value / self.centre).ln() / self.spread).powi(2)
    }
}

/// Times are in days, unless a name says weeks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Priors {
    /// Odd, so that no usual probability falls between two of them.
    pub scenarios: usize,

    /// A day is one of mass closing if it has this many times the finishes of a busy day.
    pub mass_closing: f64,
    /// The pace from 24 December to 1 January, as a share of the usual one.
    pub year_end_pace: f64,
    /// How many finished items that share is worth.
    pub year_end_evidence: f64,
    /// The log Bayes factor that a cycle of sprints needs.
    pub cycle_evidence: f64,

    /// Of the log: a week's variance over its mean, at a known pace.
    pub dispersion: Prior,
    /// Of the log: how far the log pace drifts for good in a week.
    pub drift: Prior,
    /// Of the log: the size of passing swings in the log pace.
    pub swing: Prior,
    pub swing_weeks: f64,
    /// The chance in a week that the pace jumps, and the jump's spread on the log scale.
    pub jump_chance: f64,
    pub jump_spread: f64,
    /// The chance in a week that the team takes a break, which says nothing of its pace.
    pub break_chance: f64,
    /// The half-life of the evidence for a set of variances.
    pub evidence_weeks: f64,

    /// The weights of new arrivals, open work and the long-run pace, in the signal of demand.
    pub demand: [f64; 3],
    /// The factor on that signal, which the team's own misses correct.
    pub demand_gain: Prior,
    /// Demand shifts the log pace by at most so many of the forecast's own standard deviations.
    pub demand_limit: f64,
    /// Of the log: the factor on the pace's spreads, which those misses correct too.
    pub widening: Prior,

    pub hazard_half_life: f64,
    /// How many events the prior is worth: for an age band, a feature's level, and a level within an age group.
    pub band_evidence: f64,
    pub level_evidence: f64,
    pub interaction_evidence: f64,
    /// The share of a lasting change in the items' rates that is carried forward.
    pub persistence: f64,
    /// The variance of the items' shared factor on the probit scale, over that of their log rate.
    pub shared_variance: f64,
    pub uses_starts: bool,

    pub release_half_life: f64,
    /// How many independent cases one past release is worth.
    pub cases_a_release: f64,
    /// The weights of the inputs in `releases/snapshot.rs`, for the log of the growth.
    pub growth: [Prior; 6],
    /// Of the log: the spread of its errors.
    pub growth_spread: Prior,
    /// The same, for the log of the time to nine tenths.
    pub duration: [Prior; 7],
    pub duration_spread: Prior,
    /// The power of the items in the time that they take, on the way there. Below 1, a release speeds up toward its end.
    pub power: Prior,
    pub power_spread: Prior,
    /// For one that has not begun: the log of the days until it does.
    pub wait: Prior,
    pub wait_spread: Prior,
    /// How much slower the last tenth goes, on the log scale.
    pub tail: Prior,
    pub tail_spread: Prior,
}

impl Default for Priors {
    fn default() -> Self {
        let normal = Prior::new;
        Self {
            scenarios: 1_999,
            mass_closing: 3.0,
            year_end_pace: 0.35,
            year_end_evidence: 10.0,
            cycle_evidence: 2.0,
            dispersion: normal(2.0, 1.0),
            drift: normal(0.035, 1.2),
            swing: normal(0.2, 1.2),
            swing_weeks: 3.0,
            jump_chance: 0.005,
            jump_spread: 0.7,
            break_chance: 0.02,
            evidence_weeks: 52.0,
            demand: [0.5, 0.4, 0.6],
            demand_gain: normal(1.0, 0.35),
            demand_limit: 1.0,
            widening: normal(0.95, 0.45),
            hazard_half_life: 240.0,
            band_evidence: 3.0,
            level_evidence: 8.0,
            interaction_evidence: 40.0,
            persistence: 0.8,
            shared_variance: 0.4,
            uses_starts: true,
            release_half_life: 500.0,
            cases_a_release: 6.0,
            growth: [(0.35, 0.35), (0.0, 0.15), (0.0, 0.15), (0.2, 0.2), (0.0, 0.15), (0.0, 0.1)]
                .map(|(centre, spread)| normal(centre, spread)),
            growth_spread: normal(0.4, 0.7),
            duration: [(-0.1, 0.35), (0.85, 0.15), (0.3, 0.2), (0.0, 0.15), (0.0, 0.15), (0.0, 0.15), (0.0, 0.1)]
                .map(|(centre, spread)| normal(centre, spread)),
            duration_spread: normal(0.4, 0.7),
            power: normal(0.85, 0.15),
            power_spread: normal(0.15, 0.5),
            wait: normal(2.3, 1.0),
            wait_spread: normal(0.9, 0.5),
            tail: normal(0.5, 0.7),
            tail_spread: normal(0.7, 0.7),
        }
    }
}

/// A part of the method that can be switched off, to measure what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    MassClosing,
    YearEnd,
    SprintCycle,
    Jumps,
    Breaks,
    Demand,
    PastMisses,
    Features,
    AgeInteractions,
    SharedFactor,
    Starts,
    PastReleases,
}

impl Priors {
    pub fn without(mut self, stage: Stage) -> Self {
        const NEVER: f64 = 1e12;
        match stage {
            Stage::MassClosing => self.mass_closing = NEVER,
            Stage::YearEnd => (self.year_end_pace, self.year_end_evidence) = (1.0, NEVER),
            Stage::SprintCycle => self.cycle_evidence = NEVER,
            Stage::Jumps => self.jump_chance = 0.0,
            Stage::Breaks => self.break_chance = 0.0,
            Stage::Demand => self.demand = [0.0; 3],
            Stage::PastMisses => (self.demand_gain.spread, self.widening.spread) = (0.01, 0.01),
            Stage::Features => (self.level_evidence, self.interaction_evidence) = (NEVER, NEVER),
            Stage::AgeInteractions => self.interaction_evidence = NEVER,
            Stage::SharedFactor => self.shared_variance = 0.0,
            Stage::Starts => self.uses_starts = false,
            Stage::PastReleases => self.cases_a_release = 0.0,
        }
        self
    }
}
