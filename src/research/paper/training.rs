//! Bags of synthetic projects, an RVM on each, and the pruning of those that fit badly.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::machine::Machine;
use crate::history::{Column, Project};
use crate::methods::bag::{self, Member};
use crate::methods::distribution::ClippedNormal;
use crate::methods::progress::{Cancelled, Subtask};
use crate::research::encoding::Encoding;
use crate::stats::random::stream;
use crate::stats::summary::{first_by, mean};
use crate::stats::vector::squared_distances;

/// No project is drawn more often than this, but for a chance of one in 10¹⁴.
const MAX_REPEATS: usize = 16;

pub struct EncodedSet {
    pub encoding: Encoding,
    pub points: Vec<Vec<f64>>,
    /// The same, with a column for each axis.
    by_axis: DMatrix<f64>,
    efforts: Vec<f64>,
    /// Each project's furthest neighbours, furthest first.
    furthest: Vec<Vec<usize>>,
}

pub struct Bag {
    pub machine: Machine,
    /// For each project that was neither drawn nor lent itself to a synthetic one: its row, and its prediction.
    pub out_of_bag: Vec<(usize, ClippedNormal)>,
    /// The mean absolute error on the training projects.
    error: f64,
}

impl EncodedSet {
    pub fn new(columns: &[Column], projects: &[&Project]) -> Self {
        let encoding = Encoding::new(columns, projects);
        let points: Vec<_> = projects.iter().map(|project| encoding.encode(&project.values)).collect();
        let by_axis = DMatrix::from_fn(points.len(), encoding.dimensions(), |row, axis| points[row][axis]);
        let furthest = points.par_iter().map(|point| furthest(point, &by_axis)).collect();
        Self {
            encoding,
            efforts: projects.iter().map(|project| project.effort.get()).collect(),
            points,
            by_axis,
            furthest,
        }
    }

    /// A single RVM on the projects as they are.
    pub fn fit_plain(&self, width: f64) -> Machine {
        let members: Vec<_> = (0..self.points.len()).map(|row| Member { row, toward: None }).collect();
        self.fit(&members, width, 0.0)
    }

    /// Algorithm 2. Bag k is the same whatever the `count`.
    pub fn fit_bags(
        &self,
        width: f64,
        displacement: f64,
        count: usize,
        seed: u64,
        share: Subtask,
    ) -> Result<Vec<Bag>, Cancelled> {
        let rows = self.points.len();
        // One bag to a task, so that no core is left with a run of them at the end.
        let bags = (0..count).into_par_iter().with_max_len(1).map(|index| {
            let counts = bag::resample(rows, rows, &mut stream(seed, index as u64));
            let members = bag::displace(&counts, |row, repeat| self.furthest[row][repeat % self.furthest[row].len()]);
            let machine = self.fit(&members, width, displacement);
            let mut is_used: Vec<_> = counts.iter().map(|count| *count > 0).collect();
            members.iter().filter_map(|member| member.toward).for_each(|lender| is_used[lender] = true);
            let unseen: Vec<_> = (0..rows).filter(|&row| !is_used[row]).collect();
            let (means, predictions) = machine.predict_all(&self.by_axis, &unseen);
            let error = mean(means.iter().zip(&self.efforts).map(|(predicted, effort)| (predicted - effort).abs()));
            share.one_of(count).finish()?;
            Ok(Bag { machine, out_of_bag: unseen.into_iter().zip(predictions).collect(), error })
        });
        bags.collect()
    }

    fn fit(&self, members: &[Member], width: f64, displacement: f64) -> Machine {
        let coordinate = |member: usize, axis: usize| members[member].mix(displacement, |row| self.points[row][axis]);
        let points = DMatrix::from_fn(members.len(), self.encoding.dimensions(), coordinate);
        let efforts: Vec<_> = members.iter().map(|member| member.mix(displacement, |row| self.efforts[row])).collect();
        Machine::fit(&points, &efforts, width)
    }
}

fn furthest(point: &[f64], by_axis: &DMatrix<f64>) -> Vec<usize> {
    let mut distances = vec![0.0; by_axis.nrows()];
    squared_distances(point, by_axis.as_slice(), &mut distances);
    let count = MAX_REPEATS.min(distances.len() - 1);
    first_by(distances, count, |own, other| own > other)
}

/// Section 5.2.2: drops the share of bags with the largest training error, but never the last one.
pub fn prune(bags: &[Bag], rate: f64) -> Vec<&Bag> {
    let mut kept: Vec<_> = bags.iter().collect();
    kept.sort_by(|a, b| a.error.total_cmp(&b.error));
    kept.truncate((((1.0 - rate) * bags.len() as f64).round() as usize).max(1));
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::{Options, read};
    use crate::methods::Progress;

    fn set() -> EncodedSet {
        let rows: String = (1..=20).map(|size| format!("{size},{}\n", 10 * size + size * size % 7)).collect();
        let history = read(format!("size,effort\n{rows}").as_bytes(), &Options::for_target("effort"))
            .unwrap()
            .history
            .training_set();
        EncodedSet::new(&history.columns, &history.projects.iter().collect::<Vec<_>>())
    }

    #[test]
    fn neighbours_come_furthest_first() {
        let set = set();
        assert_eq!(set.furthest[0][..3], [19, 18, 17]);
        assert_eq!(set.furthest[15][..3], [0, 1, 2]);
    }

    #[test]
    fn pruning_drops_the_worst_bags() {
        let bags = set().fit_bags(1.0, 0.1, 10, 1, Progress::default().whole()).unwrap();
        let kept = prune(&bags, 0.2);
        let worst_kept = kept.iter().map(|bag| bag.error).fold(0.0, f64::max);
        assert_eq!(kept.len(), 8);
        assert_eq!(bags.iter().filter(|bag| bag.error > worst_kept).count(), 2);
        assert_eq!(prune(&bags, 1.0).len(), 1);
    }
}
