//! Bases for how a team's pace has changed. All are zero for work to come, so the other bases learn the present.

use super::pooled::Pool;
use crate::stats::summary::mean;

const MAX_ERAS: usize = 20;
const MIN_ROWS_AN_ERA: usize = 3;
/// Most teams change little, so the usual variance is low; the evidence raises it.
const USUAL_VARIANCE: f64 = 0.03;

/// A history cut into runs of equal length. Each run but the last has two bases: a step, for a change that
/// lasted, and a spell, for luck that did not. Without spells, the latest luck would be taken for a change.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Eras {
    ends: Vec<f64>,
}

impl Eras {
    /// The time of work to come, and of all work in a history with no dates.
    pub const NOW: f64 = 1.0;

    pub fn of(sorted_times: &[f64]) -> Self {
        let count = (sorted_times.len() / MIN_ROWS_AN_ERA).min(MAX_ERAS);
        let ends = (1..count).map(|era| sorted_times[era * sorted_times.len() / count]);
        Self { ends: ends.filter(|end| *end < Self::NOW).collect() }
    }

    /// The steps come first, then as many spells.
    pub fn len(&self) -> usize {
        2 * self.ends.len()
    }

    #[inline(always)]
    pub fn evaluate(&self, time: f64, out: &mut [f64]) {
        let era = self.ends.partition_point(|end| *end <= time);
        let (steps, spells) = out.split_at_mut(self.ends.len());
        for (index, (step, spell)) in steps.iter_mut().zip(spells).enumerate() {
            // The last era shares the spell of the one before it.
            let is_in_spell = time < Self::NOW && index == era.min(self.ends.len() - 1);
            (*step, *spell) = (f64::from(index >= era), f64::from(is_in_spell));
        }
    }

    /// The steps' pool makes a random walk of them. `start` is the place of the first among all bases.
    pub fn pools(&self, start: usize) -> impl Iterator<Item = Pool> {
        let count = self.ends.len();
        let spans = [(start..start + count, count as f64 / 4.0), (start + count..start + 2 * count, 1.0)];
        let spans = spans.into_iter().filter(|(span, _)| !span.is_empty());
        spans.map(|(span, at_once)| Pool { usual: USUAL_VARIANCE, ..Pool::independent(span, at_once) })
    }
}

/// The variance of the change of pace over two eras, from the weights of the steps. Errors on past work do not
/// show it, since the steps knew its pace. It comes from the mean size, so that one upheaval does not set it.
pub fn drift(steps: &[f64]) -> f64 {
    std::f64::consts::FRAC_PI_2 * mean(steps.windows(2).map(|pair| (pair[0] + pair[1]).abs())).powi(2)
}
