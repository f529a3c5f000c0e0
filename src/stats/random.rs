//! Random numbers that do not depend on which thread asks first.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

pub type Random = ChaCha8Rng;

/// One of a seed's independent streams. Each piece of parallel work takes its own.
pub fn stream(seed: u64, stream: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(stream);
    random
}

/// The numbers below `count`, shuffled.
pub fn shuffled(count: usize, random: &mut Random) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.shuffle(random);
    order
}

/// At most `most` of the numbers below `count`, spread evenly and in order.
pub fn spaced(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken).map(move |step| (2 * step + 1) * count / (2 * taken))
}
