//! Summaries of a sample. Each gives 0 where it is undefined, so that none makes a NaN.

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    weighted_mean(values.into_iter().map(|value| (value, 1.0)))
}

pub fn weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let (sum, total) =
        pairs.into_iter().fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + weight * value, total + weight));
    if total > 0.0 { sum / total } else { 0.0 }
}

/// The mean of values that each have the probability exp(−loss).
pub fn posterior_mean(losses: &[(f64, f64)]) -> f64 {
    let least = losses.iter().map(|(_, loss)| *loss).fold(f64::MAX, f64::min);
    weighted_mean(losses.iter().map(|(value, loss)| (*value, (least - loss).exp())))
}

/// The mean squared distance from the mean.
pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - centre).powi(2)))
}

pub fn skewness(values: &[f64]) -> f64 {
    let (centre, spread) = (mean(values.iter().copied()), variance(values).sqrt());
    if spread > 0.0 { mean(values.iter().map(|value| ((value - centre) / spread).powi(3))) } else { 0.0 }
}

pub fn correlation(first: &[f64], second: &[f64]) -> f64 {
    let (first_mean, second_mean) = (mean(first.iter().copied()), mean(second.iter().copied()));
    let covariance = mean(first.iter().zip(second).map(|(a, b)| (a - first_mean) * (b - second_mean)));
    let scale = variance(first).sqrt() * variance(second).sqrt();
    if scale > 0.0 { (covariance / scale).clamp(-1.0, 1.0) } else { 0.0 }
}

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The places of the few values that come first by `precedes`, in order. Among equals, the earlier place comes first.
pub fn first_by(values: Vec<f64>, count: usize, precedes: impl Fn(f64, f64) -> bool) -> Vec<usize> {
    let mut first = Vec::<(f64, usize)>::with_capacity(count + 1);
    for (place, value) in values.into_iter().enumerate() {
        if first.len() < count || first.last().is_some_and(|(last, _)| precedes(value, *last)) {
            first.insert(first.partition_point(|(other, _)| !precedes(value, *other)), (value, place));
            first.truncate(count);
        }
    }
    first.into_iter().map(|(_, place)| place).collect()
}

/// Interpolates between the order statistics of a sorted sample.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let place = probability.clamp(0.0, 1.0) * last as f64;
    let below = place as usize;
    // The next value may be infinite, and then no share of it, not even none, is a number.
    match place.fract() {
        0.0 => sorted[below],
        share => sorted[below] + share * (sorted[below + 1] - sorted[below]),
    }
}

/// The root mean square, with each error cut to four times the usual, so that a few wild ones do not set it.
pub fn robust_rms(errors: &[f64]) -> f64 {
    // Three normal errors in four are within 1.15 standard deviations.
    let usual = quantile(&sorted(errors.iter().map(|error| error.abs())), 0.75) / 1.15;
    let cap = if usual > 0.0 { 4.0 * usual } else { f64::INFINITY };
    mean(errors.iter().map(|error| error.abs().min(cap).powi(2))).sqrt()
}

/// The number of equal weights that would be worth as much as these (Kish).
pub fn effective_count(weights: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, squares) =
        weights.into_iter().fold((0.0, 0.0), |(sum, squares), weight| (sum + weight, squares + weight * weight));
    if squares > 0.0 { sum * sum / squares } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_of_a_small_sample() {
        let values = [1.0, 2.0, 3.0, 10.0];
        assert_eq!(mean(values), 4.0);
        assert_eq!(variance(&values), 12.5);
        assert_eq!(quantile(&values, 0.5), 2.5);
        assert!((skewness(&values) - 45.0 / 12.5f64.powf(1.5)).abs() < 1e-12);
        assert!((correlation(&values, &values.map(|value| 3.0 - value)) + 1.0).abs() < 1e-12);
    }

    #[test]
    fn undefined_summaries_are_zero() {
        assert_eq!([mean([]), skewness(&[2.0, 2.0]), correlation(&[1.0], &[2.0]), quantile(&[], 0.5)], [0.0; 4]);
    }
}
