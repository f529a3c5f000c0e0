//! The effort of work under way: what the model expected, given that it will take more than it has used.

use std::sync::Arc;

use super::Distribution;
use super::distribution::trimmed_mean;

/// The model knows too little of what lies beyond this.
const RAREST: f64 = 0.999;
const MAX_STRETCH: f64 = 4.0;
/// A tail is stretched no further than to put the top of the 80% range at this many times what is spent.
const WIDE_ENOUGH: f64 = 3.0;
/// Keeps a stretched tail finite.
const MAX_RATIO: f64 = 1e60;

struct UnderWay {
    fresh: Arc<dyn Distribution>,
    spent: f64,
    /// The effort of the fresh distribution that stands for what is spent, and the chance of that or less.
    edge: f64,
    passed: f64,
    /// Work that has passed the rarest effort is wilder than the model thought. So its spread of log effort is
    /// stretched, until what is spent is just that rare.
    stretch: f64,
}

/// Also gives the chance, beforehand, that the work would take more than that.
pub fn given_spent(fresh: Arc<dyn Distribution>, spent: f64) -> (Arc<dyn Distribution>, f64) {
    if spent <= 0.0 {
        return (fresh, 1.0);
    }
    let (median, edge, passed) = (fresh.median(), fresh.quantile(RAREST).min(spent), fresh.probability(spent));
    let needed = if edge > median && median > 0.0 { (spent / median).ln() / (edge / median).ln() } else { 1.0 };
    let enough = WIDE_ENOUGH.ln() / (fresh.quantile(1.0 - (1.0 - RAREST) / 10.0) / edge).ln();
    let stretch = needed.min(enough).clamp(1.0, MAX_STRETCH);
    (Arc::new(UnderWay { fresh, spent, edge, passed: passed.min(RAREST), stretch }), (1.0 - passed).max(f64::EPSILON))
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

    /// While little is spent, it agrees with the fresh distribution's. The further the work has gone, the less
    /// the history can vouch for the tail, which in the end is cut at the top of the 80% range.
    fn expected(&self) -> f64 {
        let (trimmed, fresh) = (trimmed_mean(self, 1.0 - 0.1 * self.passed.powi(4)), trimmed_mean(&*self.fresh, 1.0));
        let correction = if fresh > 0.0 { (self.fresh.expected() / fresh).powf(1.0 - self.passed) } else { 1.0 };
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
