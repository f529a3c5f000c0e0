//! How the rows of each value are spread over time. A task's are close together, and an activity's are all through the file.

use super::codes::Codes;
use super::sheet::Sheet;
use crate::stats::random::spaced;
use crate::stats::summary::{quantile, sorted};

/// Rows of one name that are usually further apart may be work that recurs.
const USUAL_GAP_DAYS: f64 = 14.0;
const SAMPLE: usize = 20_000;

/// For each value, the days of some of its rows, in order.
pub struct Spread(Vec<Vec<f64>>);

impl Spread {
    pub fn of(sheet: &Sheet, codes: &Codes) -> Self {
        let mut days = vec![Vec::new(); codes.count()];
        for row in spaced(codes.of_row.len(), SAMPLE) {
            codes.of_row[row].into_iter().for_each(|code| days[code as usize].extend(sheet.rough_day(row)));
        }
        Self(days.into_iter().map(sorted).collect())
    }

    pub fn lasts_throughout(&self) -> bool {
        let span = |days: &[f64]| days.last().zip(days.first()).map_or(0.0, |(last, first)| last - first);
        2.0 * quantile(&sorted(self.0.iter().map(|days| span(days))), 0.5) > span(&sorted(self.0.concat()))
    }

    /// Whether the rows of one value follow each other closely.
    pub fn runs_on(&self) -> bool {
        let gaps = sorted(self.0.iter().flat_map(|days| days.windows(2).map(|pair| pair[1] - pair[0])));
        gaps.is_empty() || quantile(&gaps, 0.5) <= USUAL_GAP_DAYS
    }
}
