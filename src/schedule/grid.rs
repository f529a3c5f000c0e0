//! The working times at which forecasts are tabled. They are close together at first, and further apart later.

use std::sync::LazyLock;

const GROWTH: f64 = 0.12;
/// Three years, for a team of ten times the size.
const REACH: f64 = 12_000.0;

pub static KNOTS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let next = |time: &f64| (*time < REACH).then(|| time + (GROWTH * time).max(1.0));
    std::iter::successors(Some(0.0), next).collect()
});

/// A working time, and where it lies among the knots.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub time: f64,
    knot: usize,
    share: f64,
}

impl Moment {
    pub fn at(time: f64) -> Self {
        let knot = KNOTS.partition_point(|knot| *knot <= time).clamp(1, KNOTS.len() - 1) - 1;
        Self { time, knot, share: ((time - KNOTS[knot]) / (KNOTS[knot + 1] - KNOTS[knot])).clamp(0.0, 1.0) }
    }

    /// Interpolates what is tabled at the knots.
    #[inline]
    pub fn read(self, at_knot: impl Fn(usize) -> f32) -> f64 {
        (1.0 - self.share) * f64::from(at_knot(self.knot)) + self.share * f64::from(at_knot(self.knot + 1))
    }
}

/// The first number below `end` that passes the test, or else `end`. All later numbers must pass it too.
pub fn first_passing(end: usize, passes: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, end);
    while low < high {
        let middle = low.midpoint(high);
        if passes(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
