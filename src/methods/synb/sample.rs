//! Weighted projects, real or synthetic, as the inner products that a regression needs of them.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::stats::linear::add_outer;
use crate::stats::vector::{add_scaled, wide};

/// So many projects are written out at a time, which stay in the processor's cache.
const CHUNK: usize = 192;
/// The products are symmetric. They are worked out in strips of so many bases, each from the diagonal down.
const STRIP: usize = 48;

/// The design matrix, and its targets.
pub struct Design {
    /// A column for each project.
    pub bases: DMatrix<f64>,
    pub targets: Vec<f64>,
    /// How many of the first bases belong to a pool.
    pub pooled: usize,
    /// Pooled bases that are zero for most projects.
    pub indicators: Range<usize>,
}

/// Two of the design's projects, each times a factor, added up. The factors hold the root of its weight.
pub type Blend = [(usize, f64); 2];

#[derive(Clone)]
pub struct Sample<'a> {
    design: &'a Design,
    pub rows: usize,
    /// With whether each is added (1) or taken away (−1).
    blends: Vec<(Blend, f64)>,
    /// A column for each pooled basis, with its products with all bases.
    pub cross: DMatrix<f64>,
    pub squared_lengths: DVector<f64>,
    /// Each basis's product with the targets, and their own.
    pub projections: DVector<f64>,
    pub energy: f64,
}

impl Design {
    #[inline(always)]
    pub fn project(&self, row: usize) -> &[f64] {
        &self.bases.as_slice()[row * self.bases.nrows()..][..self.bases.nrows()]
    }
}

impl<'a> Sample<'a> {
    pub fn of(design: &'a Design, blends: &[Blend]) -> Self {
        let zeros = || DVector::zeros(design.bases.nrows());
        let empty = Self {
            design,
            rows: blends.len(),
            blends: Vec::new(),
            cross: DMatrix::zeros(design.bases.nrows(), design.pooled),
            squared_lengths: zeros(),
            projections: zeros(),
            energy: 0.0,
        };
        empty.accumulate(blends, 1.0)
    }

    /// The same projects with less weight: the `blends` are the parts to take away.
    pub fn downdated(&self, blends: &[Blend]) -> Self {
        self.clone().accumulate(blends, -1.0)
    }

    fn accumulate(mut self, blends: &[Blend], sign: f64) -> Self {
        let Design { bases, pooled, indicators, .. } = self.design;
        let (count, mut written) = (bases.nrows(), Vec::new());
        for chunk in blends.chunks(CHUNK) {
            written.resize(chunk.len() * count, 0.0);
            wide(
                #[inline(always)]
                || {
                    for (blend, project) in chunk.iter().zip(written.chunks_exact_mut(count)) {
                        self.add_sparse_products(blend, sign, project);
                    }
                },
            );
            for dense in [0..indicators.start, indicators.end..*pooled] {
                for start in dense.clone().step_by(STRIP) {
                    let strip = start..dense.end.min(start + STRIP);
                    for below in [start..indicators.start, start.max(indicators.end)..count] {
                        add_outer(&mut self.cross, sign, &written, below, strip.clone());
                    }
                }
            }
        }
        for dense in (0..indicators.start).chain(indicators.end..*pooled) {
            for other in (0..dense).chain(indicators.clone()) {
                self.cross[(other, dense)] = self.cross[(dense, other)];
            }
        }
        self.blends.extend(blends.iter().map(|blend| (*blend, sign)));
        self
    }

    /// Writes the blend's bases out to `project`, and adds all its products but those between two dense bases.
    #[inline(always)]
    fn add_sparse_products(&mut self, &[(first, a), (second, b)]: &Blend, sign: f64, project: &mut [f64]) {
        let (design, count) = (self.design, project.len());
        for ((value, first), second) in project.iter_mut().zip(design.project(first)).zip(design.project(second)) {
            *value = a * first + b * second;
        }
        for (length, value) in self.squared_lengths.as_mut_slice().iter_mut().zip(&*project) {
            *length += sign * value * value;
        }
        let target = a * design.targets[first] + b * design.targets[second];
        add_scaled(self.projections.as_mut_slice(), sign * target, project);
        self.energy += sign * target * target;
        for basis in design.indicators.clone() {
            if project[basis] != 0.0 {
                add_scaled(&mut self.cross.as_mut_slice()[basis * count..][..count], sign * project[basis], project);
            }
        }
    }

    /// Adds one basis's products with those that are in no pool.
    #[inline(always)]
    pub fn add_unpooled_products(&self, basis: usize, products: &mut [f64]) {
        for (blend, sign) in &self.blends {
            let value: f64 = blend.iter().map(|&(project, factor)| factor * self.design.project(project)[basis]).sum();
            for &(project, factor) in blend {
                if factor * value != 0.0 {
                    add_scaled(products, sign * factor * value, &self.design.project(project)[self.design.pooled..]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_products_are_those_of_the_matrix_written_out() {
        for (indicators, pooled, count) in [(60..70, 130, 140), (1..1, 1, 3), (3..9, 9, 10)] {
            let value = |basis: usize, row: usize| match indicators.contains(&basis) {
                true => f64::from(row % 7 == basis % 7),
                false => ((basis * basis + 3 * basis * row + row) as f64).sin(),
            };
            let (bases, targets) = (DMatrix::from_fn(count, 400, value), (0..400).map(f64::from).collect());
            let design = Design { bases, targets, pooled, indicators };
            let blends = |scale: f64| Vec::from_iter((0..400).map(|row| [(row, 0.9 * scale), (row / 3, 0.1 * scale)]));
            // 1² − 0.6² = 0.8²
            let sample = Sample::of(&design, &blends(1.0)).downdated(&blends(0.6));
            let written = DMatrix::from_fn(count + 1, 400, |basis, row| {
                let of = |row: usize| design.project(row).get(basis).copied().unwrap_or(design.targets[row]);
                0.8 * (0.9 * of(row) + 0.1 * of(row / 3))
            });
            let whole = &written * written.transpose();
            let gram = whole.view((0, 0), (count, count));
            assert!((&sample.cross - gram.columns(0, pooled)).amax() < 1e-9);
            for basis in pooled..count {
                let mut products = DVector::zeros(count - pooled);
                sample.add_unpooled_products(basis, products.as_mut_slice());
                assert!((products - gram.column(basis).rows_range(pooled..)).amax() < 1e-9, "{basis}");
            }
            assert!((sample.squared_lengths - gram.diagonal()).amax() < 1e-9);
            assert!((sample.projections.push(sample.energy) - whole.column(count)).amax() < 1e-6);
        }
    }
}
