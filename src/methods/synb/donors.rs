//! Past projects that lend their values to a new one, where it has a blank or a category that the history cannot speak
//! for. One filled-in value would give false confidence, so a forecast mixes over many.

use serde::{Deserialize, Serialize};

use super::encoder::Encoder;
use crate::history::{Project, Value};
use crate::stats::random::spaced;
use crate::stats::summary::correlation;

const KEPT: usize = 240;
const MIXED: usize = 24;
const MIN_ALIKE: usize = 12;

#[derive(Debug, Serialize, Deserialize)]
pub struct Donors {
    values: Vec<Vec<Value>>,
    /// For each axis, every donor's coordinate.
    axes: Vec<Vec<f64>>,
}

impl Donors {
    /// Keeps a sample of the latest projects, without their free text.
    pub fn new(encoder: &Encoder, projects: &[&Project]) -> Self {
        let latest = &projects[projects.len().saturating_sub(8 * KEPT)..];
        let mut values: Vec<_> = spaced(latest.len(), KEPT).map(|row| latest[row].values.clone()).collect();
        for values in &mut values {
            encoder.texts.iter().for_each(|&column| values[column] = Value::Missing);
        }
        let points: Vec<_> = values.iter().map(|values| encoder.point(values)).collect();
        Self {
            values,
            axes: (0..encoder.dimensions()).map(|axis| points.iter().map(|point| point[axis]).collect()).collect(),
        }
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        self.values.len() * (size_of_val(&self.values[0][..]) + self.axes.len() * size_of::<f64>())
    }

    /// Equally likely ways to fill the `gaps` (columns) of a project. `slopes` says what each axis does to effort.
    pub fn fill(&self, encoder: &Encoder, slopes: &[f64], values: &[Value], gaps: &[usize]) -> Vec<Vec<Value>> {
        let count = self.values.len();
        let mut is_gap = vec![false; self.axes.len()];
        gaps.iter().flat_map(|&column| encoder.axes(column)).for_each(|axis| is_gap[axis] = true);
        let mut effects = vec![0.0; count];
        for axis in (0..is_gap.len()).filter(|&axis| is_gap[axis]) {
            crate::stats::vector::add_scaled(&mut effects, slopes[axis], &self.axes[axis]);
        }

        // Donors are alike by what is known, as far as that foretells the effect of what is not.
        let (mut distances, mut foretold) = (vec![0.0; count], 0.0f64);
        for ((own, others), _) in encoder.point(values).iter().zip(&self.axes).zip(is_gap).filter(|(_, is_gap)| !is_gap)
        {
            let relevance = (correlation(others, &effects).powi(2) - 4.0 / count as f64).max(0.0);
            foretold = foretold.max(relevance);
            distances
                .iter_mut()
                .zip(others)
                .for_each(|(distance, other)| *distance += (relevance * (own - other)).powi(2));
        }
        let lacks = |donor: usize| gaps.iter().filter(|&&column| self.values[donor][column].is_missing()).count();
        let fewest = (0..count).map(lacks).min().unwrap_or(0);
        let mut donors: Vec<_> = (0..count).filter(|&donor| lacks(donor) <= fewest + gaps.len() / 4).collect();
        donors.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        donors.truncate(((donors.len() as f64 * (1.0 - foretold).powi(4)) as usize).max(MIN_ALIKE));
        donors.sort_by(|&a, &b| effects[a].total_cmp(&effects[b]));

        let filled = spaced(donors.len(), MIXED).map(|place| {
            let mut filled = values.to_vec();
            gaps.iter().for_each(|&column| filled[column] = self.values[donors[place]][column].clone());
            filled
        });
        filled.collect()
    }
}
