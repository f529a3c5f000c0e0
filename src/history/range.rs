//! A number that is not known yet, such as the size of a bid.

/// Eight normal draws in ten lie within this many deviations.
const EIGHT_IN_TEN: f64 = 1.281_551_565_544_600_4;

/// The column's value will lie between `low` and `high`, 8 times in 10.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NumberRange {
    pub column: usize,
    pub low: f64,
    pub high: f64,
}

impl NumberRange {
    /// A project may have this many.
    pub const LIMIT: usize = 20;

    /// The value at a normal score. A positive range is lognormal, since sizes are out by factors.
    pub fn at(self, score: f64) -> f64 {
        let share = 0.5 + score / (2.0 * EIGHT_IN_TEN);
        let on_a_line = self.low + share * (self.high - self.low);
        match self.low {
            ..0.0 => on_a_line,
            0.0 => on_a_line.max(0.0),
            _ => self.low * (self.high / self.low).powf(share),
        }
    }
}
