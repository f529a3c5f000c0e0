//! A regression tree that splits where squared error falls most.

use serde::{Deserialize, Serialize};

use super::data::Data;
use crate::stats::summary::{mean, variance};

/// The root is the last node.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tree(Vec<Node>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node {
    Leaf(f64),
    Split { axis: usize, at: f64, below: usize, above: usize },
}

struct Grower<'a> {
    data: &'a Data,
    min_leaf: usize,
    min_variance: f64,
    nodes: Vec<Node>,
}

impl Tree {
    /// A node whose variance is at most `min_error` of the whole is not split.
    pub fn fit(data: &Data, max_depth: usize, min_leaf: usize, min_error: f64) -> Self {
        let mut grower =
            Grower { data, min_leaf, min_variance: min_error * variance(&data.efforts), nodes: Vec::new() };
        grower.grow((0..data.efforts.len()).collect(), max_depth);
        Self(grower.nodes)
    }

    pub fn predict(&self, point: &[f64]) -> f64 {
        let mut node = self.0.len() - 1;
        loop {
            match self.0[node] {
                Node::Leaf(effort) => return effort,
                Node::Split { axis, at, below, above } => node = if point[axis] <= at { below } else { above },
            }
        }
    }
}

impl Grower<'_> {
    fn grow(&mut self, mut rows: Vec<usize>, depth_left: usize) -> usize {
        let efforts: Vec<_> = rows.iter().map(|&row| self.data.efforts[row]).collect();
        let (centre, may_split) =
            (mean(efforts.iter().copied()), depth_left > 0 && variance(&efforts) > self.min_variance);
        let node = match may_split.then(|| self.best_split(&mut rows, centre)).flatten() {
            Some((axis, at)) => {
                let (below, above) = rows.into_iter().partition(|&row| self.data.points[row][axis] <= at);
                Node::Split {
                    axis,
                    at,
                    below: self.grow(below, depth_left - 1),
                    above: self.grow(above, depth_left - 1),
                }
            }
            None => Node::Leaf(centre),
        };
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn best_split(&self, rows: &mut [usize], centre: f64) -> Option<(usize, f64)> {
        let (mut best, mut most) = (None, 0.0);
        for axis in 0..self.data.dimensions() {
            let value = |row: usize| self.data.points[row][axis];
            rows.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
            let mut surplus = 0.0;
            for (pair, below) in rows.windows(2).zip(1..) {
                surplus += self.data.efforts[pair[0]] - centre;
                let (at, above) = (f64::midpoint(value(pair[0]), value(pair[1])), rows.len() - below);
                let gain = surplus * surplus / (below * above) as f64;
                // The margin keeps rounding from choosing between splits that are equally good.
                if gain > most * (1.0 + 1e-9) && at < value(pair[1]) && below.min(above) >= self.min_leaf {
                    (best, most) = (Some((axis, at)), gain);
                }
            }
        }
        best
    }
}
