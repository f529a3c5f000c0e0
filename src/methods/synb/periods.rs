//! A local-level model of the team's pace, as bases. The history is cut into periods of equal length, and
//!
//! ```text
//! level(t) = Σₖ stepₖ · [period(t) ≤ k]  +  effect of period(t)
//! ```
//!
//! A step is a change that lasted, and a period effect one that did not. Without the period effects, the last period's
//! chance would be taken for a lasting change. All of these bases are zero for work to come, so the other bases
//! describe the present.

use super::timeline::NOW;

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Periods {
    /// Of each but the last.
    ends: Vec<f64>,
}

impl Periods {
    /// At most so many, of three projects or more.
    pub fn of(sorted_times: &[f64], most: usize) -> Self {
        let count = (sorted_times.len() / 3).min(most);
        let ends = (1..count).map(|period| sorted_times[period * sorted_times.len() / count]);
        Self { ends: ends.filter(|end| *end < NOW).collect() }
    }

    /// There are as many period effects.
    pub fn steps(&self) -> usize {
        self.ends.len()
    }

    /// Writes the steps, and then the period effects.
    #[inline(always)]
    pub fn evaluate(&self, time: f64, out: &mut [f64]) {
        let period = self.ends.partition_point(|end| *end <= time);
        let (steps, effects) = out.split_at_mut(self.steps());
        for (index, (step, effect)) in steps.iter_mut().zip(effects).enumerate() {
            // The last period shares the effect of the one before it.
            let is_within = time < NOW && index == period.min(self.steps() - 1);
            (*step, *effect) = (f64::from(index >= period), f64::from(is_within));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps of a random walk that is fixed at its end are the rows of NumPy 2.4.6's `triu(ones((3, 2)))`.
    #[test]
    fn steps_make_a_random_walk_that_ends_at_the_present() {
        let periods = Periods::of(&(0..9).map(|place| f64::from(place) / 9.0).collect::<Vec<_>>(), 20);
        let bases = [0.1, 0.5, 0.9, NOW].map(|time| {
            let mut bases = [0.0; 4];
            periods.evaluate(time, &mut bases);
            bases
        });
        assert_eq!(bases, [[1.0, 1.0, 1.0, 0.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0], [0.0; 4]]);
    }
}
