//! Shapley values by sampled orders (Štrumbelj and Kononenko, 2014). Past projects are turned into the new one a feature
//! at a time, and each feature gets the mean of the changes that it made.
//!
//! It has two stages. First, many past projects are turned into a few representatives, once for all questions. Then only
//! the representatives are turned into each new project. Where effects add up, the result is the same as in one stage.

use std::ops::Range;

use nalgebra::DVector;

use crate::history::{Description, Value};
use crate::stats::random::{shuffled, stream};

/// With fewer, a joint effect of two features is shared out between them too much by chance.
const REPRESENTATIVES: usize = 12;

/// The past projects that a new one is compared with, after the first stage.
pub struct Background {
    /// The columns that are explained.
    features: Vec<usize>,
    /// The mean estimate of the past projects.
    pub estimate: f64,
    /// What each feature has changed, on average.
    changes: DVector<f64>,
    representatives: Vec<Representative>,
}

struct Representative {
    start: Point,
    /// The share of the past projects that it stands for.
    share: f64,
}

#[derive(Clone)]
struct Point {
    project: Description,
    estimate: f64,
}

impl Background {
    /// There is at least one past project, and neighbours are alike.
    pub fn new(past: Vec<Vec<Value>>, features: Vec<usize>, estimate: &impl Fn(&Description) -> f64) -> Self {
        let point = |values| {
            let project = Description { values, ..Description::default() };
            Point { estimate: estimate(&project), project }
        };
        let past: Vec<_> = past.into_iter().map(point).collect();
        let effects: Vec<_> = past
            .iter()
            .map(|point| point.changes(&past[past.len() / 2].project.values, &features, 0, estimate))
            .collect();
        let (each, mut changes) = ((past.len() as f64).recip(), DVector::zeros(features.len()));
        let mut representatives = Vec::new();
        for (group, chosen) in herd(&effects) {
            let (start, share) = (past[chosen].clone(), each * group.len() as f64);
            for row in group {
                changes += each * past[row].changes(&start.project.values, &features, row as u64, estimate);
            }
            representatives.push(Representative { start, share });
        }
        Self { features, estimate: past.iter().map(|point| each * point.estimate).sum(), changes, representatives }
    }

    /// Each feature's column, with its Shapley value. `estimate` is the one that this was made with.
    pub fn contributions(&self, values: &[Value], estimate: &impl Fn(&Description) -> f64) -> Vec<(usize, f64)> {
        let mut changes = self.changes.clone();
        for (Representative { start, share }, pair) in self.representatives.iter().zip(0..) {
            for path in [2 * pair, 2 * pair + 1] {
                changes += share / 2.0 * start.changes(values, &self.features, path, estimate);
            }
        }
        self.features.iter().copied().zip(changes.iter().copied()).collect()
    }
}

/// Cuts the rows into groups of neighbours, and chooses a row of each. A choice makes up for what the earlier ones were
/// out by, so that each feature has about the same mean effect in the chosen rows as in all (herding; Welling, 2009).
fn herd(effects: &[DVector<f64>]) -> Vec<(Range<usize>, usize)> {
    let (count, mut lacking) = (REPRESENTATIVES.min(effects.len()), DVector::zeros(effects[0].len()));
    let choices = (0..count).map(|place| {
        let group = place * effects.len() / count..(place + 1) * effects.len() / count;
        effects[group.clone()].iter().for_each(|effect| lacking += effect);
        let left_by = |row: usize| &lacking - group.len() as f64 * &effects[row];
        let chosen = group.clone().min_by(|&a, &b| left_by(a).norm().total_cmp(&left_by(b).norm())).unwrap_or_default();
        lacking = left_by(chosen);
        (group, chosen)
    });
    choices.collect()
}

impl Point {
    /// The change that each feature makes on the way to `goal`. Every other path takes the order of the one before in
    /// reverse, so that chance favours no feature over another (antithetic sampling).
    fn changes(
        &self,
        goal: &[Value],
        features: &[usize],
        path: u64,
        estimate: &impl Fn(&Description) -> f64,
    ) -> DVector<f64> {
        let mut order = shuffled(features.len(), &mut stream(0, path / 2));
        if path % 2 == 1 {
            order.reverse();
        }
        order.retain(|&place| self.project.values[features[place]] != goal[features[place]]);
        let (mut between, mut changes) = (self.clone(), DVector::zeros(features.len()));
        for place in order {
            between.project.values[features[place]] = goal[features[place]].clone();
            let after = estimate(&between.project);
            changes[place] = after - std::mem::replace(&mut between.estimate, after);
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn contributions(estimate: impl Fn(f64, f64) -> f64) -> (Vec<f64>, [f64; 3]) {
        let mut random = stream(1, 0);
        let mut past: Vec<[f64; 2]> = (0..300).map(|_| random.random()).collect();
        past.sort_by(|a, b| estimate(a[0], a[1]).total_cmp(&estimate(b[0], b[1])));
        let mean = |of: fn(&[f64; 2]) -> f64| past.iter().map(of).sum::<f64>() / 300.0;
        let of_project =
            |project: &Description| estimate(project.values[0].number().unwrap(), project.values[1].number().unwrap());
        let values = past.iter().map(|numbers| numbers.map(Value::Number).into()).collect();
        let found =
            Background::new(values, vec![0, 1], &of_project).contributions(&[2.0, 3.0].map(Value::Number), &of_project);
        (found.into_iter().map(|(_, change)| change).collect(), [mean(|x| x[0]), mean(|x| x[1]), mean(|x| x[0] * x[1])])
    }

    #[test]
    fn effects_that_add_up_are_found_exactly() {
        let (found, [first, second, _]) = contributions(|a, b| 4.0 * a - b);
        assert!((found[0] - 4.0 * (2.0 - first)).abs() < 1e-9 && (found[1] + 3.0 - second).abs() < 1e-9, "{found:?}");
    }

    /// By the definition: φ₁ = (x₁x₂ + x₁ E[r₂] − x₂ E[r₁] − E[r₁r₂]) / 2.
    #[test]
    fn a_joint_effect_is_shared_out() {
        let (found, [first, second, both]) = contributions(|a, b| a * b);
        assert!((found[0] / ((6.0 + 2.0 * second - 3.0 * first - both) / 2.0) - 1.0).abs() < 0.06, "{found:?}");
        assert!((found[0] + found[1] - 6.0 + both).abs() < 1e-9);
    }
}
