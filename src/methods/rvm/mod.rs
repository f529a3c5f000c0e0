//! The relevance vector machine, by the fast marginal-likelihood algorithm (Tipping and Faul, 2003).
//!
//! The fit sees its bases only through their inner products, and asks for a row of those only when
//! that basis enters the model.

mod problem;
mod search;

pub use problem::{Posterior, Problem, Settings};
use search::Search;

pub fn fit(problem: &Problem, settings: Settings) -> Posterior {
    const MAX_STEPS: usize = 2_000;
    const STEPS_PER_NOISE_UPDATE: usize = 20;
    let mut search = Search::new(problem, settings);
    for step in 1..=MAX_STEPS {
        let moved = search.take_best_step();
        let noise_moved = (!moved || step % STEPS_PER_NOISE_UPDATE == 0) && search.reestimate_noise();
        if !moved && !noise_moved {
            break;
        }
    }
    search.into_posterior()
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand_distr::{Distribution, StandardNormal};

    use super::*;
    use crate::stats::random::stream;

    fn normals(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
        DMatrix::from_iterator(rows, columns, StandardNormal.sample_iter(stream(seed, 0)).take(rows * columns))
    }

    fn fit_design(design: &DMatrix<f64>, target: &DVector<f64>, penalty: f64) -> Posterior {
        let gram = design.tr_mul(design);
        let (projections, squared_lengths) = (design.tr_mul(target), gram.diagonal());
        let problem = Problem {
            rows: design.nrows(),
            energy: target.norm_squared(),
            projections: projections.as_slice(),
            squared_lengths: squared_lengths.as_slice(),
            gram_row: &|basis, row| row.copy_from_slice(gram.column(basis).as_slice()),
        };
        fit(&problem, Settings { penalty, max_bases: 50 })
    }

    fn sparse_problem(seed: u64) -> (DMatrix<f64>, DVector<f64>) {
        let design = normals(200, 30, seed) * 7.0;
        let target = design.column(4) * 3.0 - design.column(17) * 2.0 + normals(200, 1, seed + 100).column(0) * 5.0;
        (design, target)
    }

    #[test]
    fn finds_the_true_bases_and_the_noise() {
        let (design, target) = sparse_problem(1);
        let posterior = fit_design(&design, &target, 4.0);
        assert_eq!(posterior.bases, [4, 17]);
        assert!((posterior.mean[0] - 3.0).abs() < 0.15 && (posterior.mean[1] + 2.0).abs() < 0.15);
        assert!((posterior.noise.sqrt() - 5.0).abs() < 0.6);
    }

    /// Against the definitions, with the N×N inverse that the fast algorithm avoids.
    #[test]
    fn ends_at_a_maximum_of_the_evidence() {
        for seed in 0..5 {
            let (design, target) = sparse_problem(seed);
            let posterior = fit_design(&design, &target, 0.0);
            let chosen = design.select_columns(&posterior.bases);
            let implied =
                posterior.covariance.clone().try_inverse().unwrap() - chosen.tr_mul(&chosen) / posterior.noise;
            let prior = DMatrix::from_diagonal(&implied.diagonal());
            let covariance = (&prior + chosen.tr_mul(&chosen) / posterior.noise).try_inverse().unwrap();
            assert!((&covariance - &posterior.covariance).amax() < 1e-9);
            assert!((&covariance * chosen.tr_mul(&target) / posterior.noise - &posterior.mean).amax() < 1e-7);

            let marginal = DMatrix::identity(200, 200) * posterior.noise
                + &chosen * prior.try_inverse().unwrap() * chosen.transpose();
            let inverse = marginal.try_inverse().unwrap();
            for basis in (0..30).filter(|basis| !posterior.bases.contains(basis)) {
                let whitened = &inverse * design.column(basis);
                assert!(
                    whitened.dot(&target).powi(2) < 1.1 * whitened.dot(&design.column(basis)),
                    "{basis} should be in"
                );
            }
        }
    }

    #[test]
    fn later_copies_and_empty_bases_are_passed_over() {
        let (mut design, target) = sparse_problem(2);
        design.column_mut(6).fill(0.0);
        for tenths in 1..30 {
            let copy = design.column(4) * (f64::from(tenths) / 10.0);
            design.set_column(5, &copy);
            assert_eq!(fit_design(&design, &target, 4.0).bases, [4, 17], "{tenths}");
        }
    }

    #[test]
    fn noise_alone_leaves_no_basis() {
        let target = normals(200, 1, 9).column(0).into_owned();
        let posterior = fit_design(&normals(200, 5, 3), &target, 4.0);
        assert!(posterior.bases.is_empty());
        assert!((posterior.noise / (target.norm_squared() / 200.0) - 1.0).abs() < 0.01);
    }
}
