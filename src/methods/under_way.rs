//! The effort of work under way: what the model expected, given that it will take more than it has used.

use std::sync::Arc;

use super::Distribution;
use super::distribution::trimmed_mean;

/// The model knows too little of what lies beyond this.
const RAREST: f64 = 0.999;
const MAX_STRETCH: f64 = 4.0;
/// Keeps a stretched tail finite.
const MAX_RATIO: f64 = 1e60;

pub struct UnderWay {
    fresh: Arc<dyn Distribution>,
    spent: f64,
    /// The effort of the fresh distribution that stands for what is spent, and the chance of that or less.
    edge: f64,
    passed: f64,
    /// Work that has passed the rarest effort is wilder than the model thought. So its spread of log effort is
    /// stretched, until what is spent is just that rare.
    stretch: f64,
}

impl UnderWay {
    /// `spent` is above zero.
    pub fn new(fresh: Arc<dyn Distribution>, spent: f64) -> Self {
        let (median, edge) = (fresh.median(), fresh.quantile(RAREST).min(spent));
        let stretch = if edge > median && median > 0.0 { (spent / median).ln() / (edge / median).ln() } else { 1.0 };
        Self { passed: fresh.probability(spent).min(RAREST), fresh, spent, edge, stretch: stretch.min(MAX_STRETCH) }
    }

    pub fn is_beyond_the_history(&self) -> bool {
        self.edge < self.spent
    }
}

impl Distribution for UnderWay {
    fn quantile(&self, probability: f64) -> f64 {
        let share = (self.passed + probability * (1.0 - self.passed)).min(1.0 - f64::EPSILON);
        match self.fresh.quantile(share) {
            f64::INFINITY if probability > 0.5 => f64::INFINITY,
            effort if effort.is_finite() && self.edge > 0.0 => {
                self.spent * (effort / self.edge).powf(self.stretch).clamp(1.0, MAX_RATIO)
            }
            _ => self.spent,
        }
    }

    fn probability(&self, effort: f64) -> f64 {
        if effort < self.spent {
            return 0.0;
        }
        let fresh = self.fresh.probability(self.edge * (effort / self.spent).powf(self.stretch.recip()));
        ((fresh - self.passed) / (1.0 - self.passed)).clamp(0.0, 1.0)
    }

    /// Its tail is cut as the fresh distribution's is, so the two agree while little is spent.
    fn expected(&self) -> f64 {
        let (trimmed, fresh) = (trimmed_mean(self), trimmed_mean(&*self.fresh));
        let correction = if fresh > 0.0 { self.fresh.expected() / fresh } else { 1.0 };
        (correction * trimmed).max(self.spent + correction * (trimmed - self.spent))
    }
}

/// An effort whose part that is still to come grows by a share.
pub struct Grown {
    pub listed: Arc<dyn Distribution>,
    pub spent: f64,
    pub share: f64,
}

impl Grown {
    fn grow(&self, effort: f64) -> f64 {
        // Written so that with no growth not even the last digit changes.
        if self.share == 0.0 {
            effort.max(self.spent)
        } else {
            self.spent + (1.0 + self.share) * (effort - self.spent).max(0.0)
        }
    }
}

impl Distribution for Grown {
    fn quantile(&self, probability: f64) -> f64 {
        self.grow(self.listed.quantile(probability))
    }

    fn probability(&self, effort: f64) -> f64 {
        self.listed.probability(effort - (effort - self.spent) * self.share / (1.0 + self.share))
    }

    fn expected(&self) -> f64 {
        self.grow(self.listed.expected())
    }
}
