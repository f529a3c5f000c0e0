//! Plots, as SVG. They hold none of the user's text, and the style sheet has a class for each of their colours.

use plotters::coord::Shift;
use plotters::prelude::*;

/// Room for the labels of the upright axis.
const LABELS: u32 = 72;
const SIZE: (u32, u32) = (560, 400);
const WIDE: (u32, u32) = (1_140, 400);
/// The page's style sheet swaps this for a colour that suits light or dark.
const INK: RGBColor = RGBColor(0x66, 0x70, 0x80);
const GRID: RGBAColor = RGBAColor(0x80, 0x88, 0x98, 0.2);
const HELD: RGBColor = RGBColor(0x2F, 0x7D, 0xD8);
const MISSED: RGBColor = RGBColor(0xE0, 0x62, 0x1F);
const GOOD: RGBColor = RGBColor(0x1F, 0x9E, 0x74);
pub const SERIES: [RGBColor; 7] = [
    HELD,
    MISSED,
    GOOD,
    RGBColor(0xA8, 0x5C, 0xC9),
    RGBColor(0xC9, 0xA2, 0x27),
    RGBColor(0xD1, 0x4D, 0x7A),
    RGBColor(0x3A, 0xB0, 0xC4),
];

pub type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

fn svg(size: (u32, u32), left: u32, draw: impl FnOnce(&mut ChartBuilder<SVGBackend>) -> Drawn<()>) -> Drawn<String> {
    let mut text = String::new();
    {
        let area: DrawingArea<_, Shift> = SVGBackend::with_string(&mut text, size).into_drawing_area();
        draw(
            ChartBuilder::on(&area)
                .margin(12)
                .margin_bottom(0)
                .margin_right(32)
                .x_label_area_size(48)
                .y_label_area_size(left),
        )?;
        area.present()?;
    }
    Ok(text)
}

/// A macro, since the axes' types differ from plot to plot.
macro_rules! draw_axes {
    ($chart:expr, $x:expr, $x_label:expr, $y:expr, $y_label:expr) => {
        $chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(("sans-serif", 16).into_font().color(&INK))
            .x_labels(7)
            .y_labels(7)
            .x_desc($x)
            .y_desc($y)
            .x_label_formatter($x_label)
            .y_label_formatter($y_label)
            .draw()?
    };
}

mod dates;
mod effort;
mod outcomes;
mod ratios;

pub use dates::{burn_up, moves, past_forecasts};
pub use effort::{chances, has_spike, spread};
pub use outcomes::{estimates, hit_rates, intervals, periods};
pub use ratios::RatioScale;
