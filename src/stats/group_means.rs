//! The means of groups, and their standard errors when values that are close in time move together.
//!
//! Time is cut into blocks. Two values that lie `d` blocks apart have the covariance ρᵈ (τ² + ω² [same group]), and each
//! has noise σ² of its own. ρ is given. The variances are estimated from the residuals within groups, by Rao's MINQUE(0).
//!
//! Below, R holds the ρᵈ of each pair of values, and M takes each group's mean away.

use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::summary::sorted;

/// A group's variance is at least the pooled one, so it is surer than its count says. This is added to its degrees of freedom.
const POOLED_FREEDOM: f64 = 4.0;

/// Which values are close in time.
pub struct Blocks {
    of_value: Vec<usize>,
    correlation: DMatrix<f64>,
}

impl Blocks {
    /// `times` are whole numbers, one for each value. `correlation` is that of neighbouring blocks.
    pub fn new(times: &[f64], correlation: f64) -> Self {
        let mut distinct = sorted(times.iter().copied());
        distinct.dedup();
        Self {
            of_value: times.iter().map(|time| distinct.partition_point(|other| other < time)).collect(),
            correlation: DMatrix::from_fn(distinct.len(), distinct.len(), |row, column| {
                correlation.powi((distinct[row] - distinct[column]).abs() as i32)
            }),
        }
    }
}

/// A mean or a difference of means, with its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Contrast {
    pub value: f64,
    pub error: f64,
    pub freedom: f64,
}

impl Contrast {
    /// The two-sided chance of a value so far from zero, if the truth is zero.
    pub fn p(self) -> f64 {
        let t = (self.value / self.error).abs();
        if t.is_nan() { 1.0 } else { 2.0 * self.student().sf(t) }
    }

    pub fn interval(self, level: f64) -> (f64, f64) {
        let reach = self.error * self.student().inverse_cdf(0.5 + level / 2.0);
        (self.value - reach, self.value + reach)
    }

    fn student(self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.freedom.max(1.0)).expect("the degrees of freedom are positive")
    }
}

struct Group {
    count: f64,
    mean: f64,
    /// Of its residuals.
    squares: f64,
    /// How many of its values each block has.
    counts: DVector<f64>,
    /// The sum of R over all pairs of its values.
    overlap: f64,
}

impl Group {
    /// tr(MR) within it.
    fn trace(&self) -> f64 {
        self.count - self.overlap / self.count
    }
}

pub struct GroupMeans<'a> {
    blocks: &'a Blocks,
    groups: Vec<Group>,
    /// σ², pooled over the groups.
    noise: f64,
    /// τ²
    shared: f64,
    /// ω²
    within: f64,
    /// Of τ² + ω², by Satterthwaite.
    freedom: f64,
}

impl<'a> GroupMeans<'a> {
    /// Each group lists the places of its values. None is empty, and no two overlap.
    pub fn of(values: &[f64], members: &[&[usize]], blocks: &'a Blocks) -> Self {
        let (correlation, size) = (&blocks.correlation, blocks.correlation.nrows());
        let (mut groups, mut all_sums, mut all_centred) =
            (Vec::new(), DVector::zeros(size), DMatrix::zeros(size, size));
        // Over pairs of values in one group: rᵀRr, and tr(MRMR).
        let (mut products, mut square_trace) = (0.0, 0.0);
        for places in members {
            let count = places.len() as f64;
            let mean = places.iter().map(|&place| values[place]).sum::<f64>() / count;
            let (mut counts, mut sums, mut squares) = (DVector::zeros(size), DVector::<f64>::zeros(size), 0.0);
            for &place in *places {
                counts[blocks.of_value[place]] += 1.0;
                sums[blocks.of_value[place]] += values[place] - mean;
                squares += (values[place] - mean).powi(2);
            }
            let near = correlation * &counts;
            // MR, summed by blocks.
            let centred = DMatrix::from_fn(size, size, |row, column| {
                counts[row] * (correlation[(row, column)] - near[column] / count)
            });
            products += sums.dot(&(correlation * &sums));
            square_trace += centred.tr_dot(&centred);
            all_sums += sums;
            all_centred += centred;
            groups.push(Group { count, mean, squares, overlap: counts.dot(&near), counts });
        }
        let total = |figure: fn(&Group) -> f64| groups.iter().map(figure).sum::<f64>();
        let (squares, trace) = (total(|group| group.squares), total(Group::trace));
        let residual_freedom = total(|group| group.count - 1.0).max(1.0);
        // E[rᵀr] = σ² tr(M) + (τ² + ω²) tr(MR), and E[rᵀRr] = σ² tr(MR) + (τ² + ω²) tr(MRMR).
        let correlated =
            ratio(products * residual_freedom - squares * trace, square_trace * residual_freedom - trace * trace)
                .min(ratio(squares, trace));
        // Pairs from different groups have only τ² in common.
        let shared =
            ratio(all_sums.dot(&(correlation * &all_sums)) - products, all_centred.tr_dot(&all_centred) - square_trace)
                .min(correlated);
        Self {
            blocks,
            noise: (squares - correlated * trace).max(0.0) / residual_freedom,
            shared,
            within: correlated - shared,
            freedom: ratio(trace * trace, square_trace),
            groups,
        }
    }

    pub fn mean(&self, group: usize) -> Contrast {
        self.contrast(&[(group, 1.0)])
    }

    /// A group's mean, less that of all the values of some others.
    pub fn difference(&self, group: usize, others: &[usize]) -> Contrast {
        let count: f64 = others.iter().map(|&other| self.groups[other].count).sum();
        let weights = others.iter().map(|&other| (other, -self.groups[other].count / count));
        self.contrast(&weights.chain([(group, 1.0)]).collect::<Vec<_>>())
    }

    fn contrast(&self, weights: &[(usize, f64)]) -> Contrast {
        let (mut value, mut variance, mut instability) = (0.0, 0.0, 0.0);
        let mut by_block = DVector::zeros(self.blocks.correlation.nrows());
        for &(group, weight) in weights {
            let group = &self.groups[group];
            // A few values that happen to agree, as those that equal their estimates do, must not pass for certainty.
            let own = ratio(group.squares - (self.shared + self.within) * group.trace(), group.count - 1.0);
            let of_noise = weight * weight * own.max(self.noise) / group.count;
            value += weight * group.mean;
            variance += of_noise + self.within * group.overlap * (weight / group.count).powi(2);
            instability += of_noise * of_noise / (group.count - 1.0 + POOLED_FREEDOM);
            by_block.axpy(weight / group.count, &group.counts, 1.0);
        }
        variance += self.shared * by_block.dot(&(&self.blocks.correlation * &by_block)).max(0.0);
        Contrast { value, error: variance.sqrt(), freedom: (variance * variance / instability).min(self.freedom) }
    }
}

/// It is 0 where it would be negative, or where the divisor is only rounding error.
fn ratio(dividend: f64, divisor: f64) -> f64 {
    if divisor > 1e-6 { (dividend / divisor).max(0.0) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn independent_values_have_the_usual_standard_error() {
        let blocks = Blocks::new(&[0.0, 1.0, 2.0, 3.0], 0.0);
        let mean = GroupMeans::of(&[1.0, 2.0, 3.0, 10.0], &[&[0, 1, 2, 3]], &blocks).mean(0);
        assert_eq!((mean.value, mean.freedom), (4.0, 3.0));
        assert!((mean.error - (50.0 / 3.0 / 4.0f64).sqrt()).abs() < 1e-12);
    }

    #[test]
    fn copies_of_a_value_in_its_block_add_no_certainty() {
        let values: Vec<_> = [1.0, 2.0, 3.0, 10.0].into_iter().flat_map(|value| [value; 50]).collect();
        let blocks = Blocks::new(&(0..200).map(|place| f64::from(place / 50)).collect::<Vec<_>>(), 0.0);
        let mean = GroupMeans::of(&values, &[&(0..200).collect::<Vec<_>>()], &blocks).mean(0);
        assert!((mean.error - (50.0 / 3.0 / 4.0f64).sqrt()).abs() < 1e-9 && (mean.freedom - 3.0).abs() < 1e-9);
    }
}
