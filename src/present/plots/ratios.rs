//! A dot and a range on a scale of ratios. Each is one row's SVG, so that the names beside them stay in the page's text.

use crate::evaluation::overruns::Ratio;
use crate::present::overrun::signed;

/// Ratios to mark, from the closest spacing to the widest. Each list is even on a log scale, or nearly.
const TICKS: [&[f64]; 5] = [
    &[0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5],
    &[0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0],
    &[0.25, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0],
    &[0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 11.0],
    &[0.01, 0.1, 1.0, 11.0, 101.0],
];
/// In percent of the width.
const ROOM_FOR_TICK: f64 = 11.0;
/// A range is cut off at this factor beyond the furthest dot, so that one vague group does not squeeze the others.
const MAX_REACH: f64 = 1.5;
const MIN_REACH: f64 = 1.12;
/// On a narrow page, only ticks at least this many percent from the line have a label.
const ROOM_FOR_LABEL: f64 = 20.0;

/// It is logarithmic, so that half and double are equally far from the line.
pub struct RatioScale {
    least: f64,
    most: f64,
}

impl RatioScale {
    pub fn covering(ratios: impl Iterator<Item = Ratio>) -> Self {
        let (mut dots, mut ends) = ((1.0f64, 1.0f64), (1.0 / MIN_REACH, MIN_REACH));
        for Ratio { ratio, lower, upper } in ratios {
            (dots, ends) = ((dots.0.min(ratio), dots.1.max(ratio)), (ends.0.min(lower), ends.1.max(upper)));
        }
        Self { least: ends.0.max(dots.0 / MAX_REACH), most: ends.1.min(dots.1 * MAX_REACH) }
    }

    /// In percent of the width.
    fn place(&self, ratio: f64) -> f64 {
        100.0 * ((ratio / self.least).ln() / (self.most / self.least).ln()).clamp(0.0, 1.0)
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let has_room = |ticks: &&[f64]| {
            ticks
                .windows(2)
                .all(|pair| 100.0 * (pair[1] / pair[0]).ln() / (self.most / self.least).ln() >= ROOM_FOR_TICK)
        };
        let ticks = TICKS.into_iter().find(has_room).unwrap_or(TICKS[TICKS.len() - 1]);
        ticks.iter().copied().filter(|tick| (self.least..=self.most).contains(tick))
    }

    /// The labels above the rows.
    pub fn axis(&self) -> String {
        let (ticks, line): (Vec<_>, _) = (self.ticks().collect(), self.place(1.0));
        let has_room = |tick: &&f64| (self.place(**tick) - line).abs() >= ROOM_FOR_LABEL;
        let major = [
            ticks.iter().rfind(|tick| **tick < 1.0 && has_room(tick)),
            ticks.iter().find(|tick| **tick > 1.0 && has_room(tick)),
        ];
        let labels = ticks.iter().map(|tick| {
            let class = if *tick == 1.0 || major.contains(&Some(tick)) { "major" } else { "minor" };
            format!(r#"<text class="{class}" x="{:.1}%" y="75%">{}</text>"#, self.place(*tick), signed(*tick))
        });
        format!(r#"<svg aria-hidden="true">{}</svg>"#, labels.collect::<String>())
    }

    pub fn row(&self, Ratio { ratio, lower, upper }: Ratio) -> String {
        let grid = self.ticks().map(|tick| {
            let (class, x) = (if tick == 1.0 { "on-estimate" } else { "tick" }, self.place(tick));
            format!(r#"<line class="{class}" x1="{x:.1}%" x2="{x:.1}%" y1="0" y2="100%"/>"#)
        });
        let [dot, from, to] = [ratio, lower, upper].map(|ratio| self.place(ratio));
        format!(
            r#"<svg aria-hidden="true">{}<line class="reach" x1="{from:.1}%" x2="{to:.1}%" y1="50%" y2="50%"/><circle cx="{dot:.1}%" cy="50%" r="4.5"/></svg>"#,
            grid.collect::<String>()
        )
    }
}
