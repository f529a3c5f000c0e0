//! Made-up histories.

use effortcast::stats::random::stream;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Effort is five times size, and twice that in `cobol`, with lognormal noise of 0.3.
pub fn bids(count: usize) -> String {
    let mut random = stream(7, 0);
    let rows = (1..=count).map(|id| {
        let size = random.random_range(2.0..6.0f64).exp().round();
        let (language, factor) = [("java", 1.0), ("go", 1.0), ("cobol", 2.0)][id % 3];
        let luck: f64 = random.sample(StandardNormal);
        format!("P{id},{size},{language},{:.1}\n", 5.0 * size * factor * (0.3 * luck).exp())
    });
    format!("id,size,language,effort\n{}", rows.collect::<String>())
}
