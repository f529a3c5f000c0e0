//! The inner loops, compiled for the widest vectors that the processor has.
//! Sums run in a fixed number of lanes, so the width does not change the result.

use pulp::Arch;

const LANES: usize = 16;

/// Runs `work` with wide vectors enabled. Whatever it calls must be inlined to gain from them.
#[inline(always)]
pub fn wide<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

#[inline(always)]
pub fn dot(first: &[f64], second: &[f64]) -> f64 {
    sum_in_lanes(first, second, |a, b| a * b)
}

#[inline(always)]
fn sum_in_lanes(first: &[f64], second: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (first, second) in first.iter().zip(second) {
        for lane in 0..LANES {
            sums[lane] += term(first[lane], second[lane]);
        }
    }
    lane_sum(sums) + first_rest.iter().zip(second_rest).map(|(a, b)| term(*a, *b)).sum::<f64>()
}

/// Adds up in halves, which vectors do in a few steps. `N` is a power of two.
#[inline(always)]
fn lane_sum<const N: usize>(mut lanes: [f64; N]) -> f64 {
    for half in (0..N.ilog2()).rev().map(|power| 1 << power) {
        (0..half).for_each(|lane| lanes[lane] += lanes[lane + half]);
    }
    lanes[0]
}

/// `sum += factor * values`
#[inline(always)]
pub fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// `sum += Σ factor * values`, four terms to a pass over the sum.
#[inline(always)]
pub fn add_all_scaled<'a>(sum: &mut [f64], count: usize, term: impl Fn(usize) -> (f64, &'a [f64])) {
    for first in (0..count - count % 4).step_by(4) {
        let [(a, w), (b, x), (c, y), (d, z)] = [term(first), term(first + 1), term(first + 2), term(first + 3)];
        for ((((sum, w), x), y), z) in sum.iter_mut().zip(w).zip(x).zip(y).zip(z) {
            *sum += (a * w + b * x) + (c * y + d * z);
        }
    }
    for (factor, values) in (count - count % 4..count).map(term) {
        add_scaled(sum, factor, values);
    }
}

/// The squared distance from `point` to each of `out.len()` others, whose coordinates are listed axis by axis.
#[inline(always)]
pub fn squared_distances(point: &[f64], others: &[f64], out: &mut [f64]) {
    out.fill(0.0);
    for (coordinate, axis) in point.iter().zip(others.chunks_exact(out.len().max(1))) {
        for (sum, other) in out.iter_mut().zip(axis) {
            *sum += (coordinate - other) * (coordinate - other);
        }
    }
}

/// e^-x for x ≥ 0, to about eleven digits. Unlike `f64::exp` it has no branch or call, so loops over it vectorise.
#[inline(always)]
pub fn decay(x: f64) -> f64 {
    // Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0;
    // Stops at e^-300, whose square is still far from the slow subnormal numbers.
    let x = if x < 300.0 { -x } else { -300.0 };
    let rounded = x * std::f64::consts::LOG2_E + ROUND;
    let rest = x - (rounded - ROUND) * std::f64::consts::LN_2;
    let mut series = 1.0 / 362_880.0;
    for factorial in [40_320.0, 5_040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    series * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

pub fn squared_distance(first: &[f64], second: &[f64]) -> f64 {
    wide(
        #[inline(always)]
        || sum_in_lanes(first, second, |a, b| (a - b) * (a - b)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_agrees_with_exp() {
        for step in 0..30_000 {
            let x = f64::from(step) / 100.0;
            assert!((decay(x) / (-x).exp() - 1.0).abs() < 1e-10, "{x}");
        }
        assert!(decay(f64::INFINITY) < 1e-130);
    }

    #[test]
    fn dot_covers_the_lanes_and_the_rest() {
        let values: Vec<_> = (1..=37).map(f64::from).collect();
        assert_eq!(wide(|| dot(&values, &values)), 17_575.0);
    }
}
