//! The effort of work under way: what the model expected, given that it takes at least what it has used.

use std::sync::Arc;

use crate::methods::Distribution;
use crate::methods::distribution::PointMass;

/// The model knows too little of what lies beyond this.
const RAREST: f64 = 0.999;
const MAX_STRETCH: f64 = 4.0;
/// A tail is stretched no further than to put the top of the 80% range at this many times what is spent.
const WIDE_ENOUGH: f64 = 3.0;
/// Keeps a stretched tail finite.
const MAX_RATIO: f64 = 1e60;
/// Of a distribution with no upper bound, at least this share stays finite, so that there is a median.
const MIN_FINITE: f64 = 0.6;

struct UnderWay {
    fresh: Arc<dyn Distribution>,
    spent: f64,
    /// The effort of the fresh distribution that stands for what is spent, and the chance of less than that.
    edge: f64,
    passed: f64,
    /// The chance of a finite effort beforehand, and now. Both are 1 for all but `bdf`.
    finite: (f64, f64),
    /// Work that has passed the rarest effort is wilder than the model thought. So its spread of log effort is
    /// stretched, until what is spent is just that rare.
    stretch: f64,
}

/// Also gives the chance, beforehand, that the work would take that much or more.
pub fn given_spent(fresh: Arc<dyn Distribution>, spent: f64) -> (Arc<dyn Distribution>, f64) {
    if spent <= 0.0 {
        return (fresh, 1.0);
    }
    // Work that has used just its estimate may well end there.
    let at_spent = fresh.point_mass().filter(|mass| mass.is_at(spent)).map_or(0.0, |mass| mass.probability);
    let (median, edge) = (fresh.median(), fresh.quantile(RAREST).min(spent));
    let passed = (fresh.probability(spent) - at_spent).max(0.0);
    let needed = if edge > median && median > 0.0 { (spent / median).ln() / (edge / median).ln() } else { 1.0 };
    let enough = WIDE_ENOUGH.ln() / (fresh.quantile(1.0 - (1.0 - RAREST) / 10.0) / edge).ln();
    let stretch = needed.min(enough).clamp(1.0, MAX_STRETCH);
    let (chance, passed) = ((1.0 - passed).max(f64::EPSILON), passed.min(RAREST));
    let finite = if fresh.quantile(1.0 - f64::EPSILON).is_finite() { 1.0 } else { fresh.probability(f64::MAX) };
    let finite = (finite, ((finite - passed) / (1.0 - passed)).max(MIN_FINITE));
    (Arc::new(UnderWay { fresh, spent, edge, passed, finite, stretch }), chance)
}

impl UnderWay {
    /// Whether its efforts are those of the fresh distribution, to the last digit.
    fn is_unstretched(&self) -> bool {
        self.edge == self.spent
    }
}

impl Distribution for UnderWay {
    fn quantile(&self, probability: f64) -> f64 {
        let (before, now) = self.finite;
        if probability > now {
            return f64::INFINITY;
        }
        let share = (self.passed + probability / now * (before - self.passed)).min(1.0 - f64::EPSILON);
        match self.fresh.quantile(share) {
            effort if self.is_unstretched() => effort.max(self.spent),
            effort if self.edge > 0.0 => self.spent * (effort / self.edge).powf(self.stretch).clamp(1.0, MAX_RATIO),
            _ => self.spent,
        }
    }

    fn probability(&self, effort: f64) -> f64 {
        if effort < self.spent {
            return 0.0;
        }
        let fresh = self.fresh.probability(self.edge * (effort / self.spent).powf(self.stretch.recip()));
        let (before, now) = self.finite;
        if fresh >= before { now } else { now * ((fresh - self.passed) / (before - self.passed)).max(0.0) }
    }

    fn mean_limit(&self) -> f64 {
        self.fresh.mean_limit()
    }

    fn point_mass(&self) -> Option<PointMass> {
        let mass = self.fresh.point_mass().filter(|mass| mass.effort > self.spent || mass.is_at(self.spent))?;
        Some(PointMass { probability: mass.probability / (1.0 - self.passed), ..mass })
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
