//! The plots of a backtest, as SVG. They hold none of the user's text.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::{figure, percent};
use crate::evaluation::{Point, Scores};

const SIZE: (u32, u32) = (560, 400);
const WIDE: (u32, u32) = (1_140, 400);
/// The page's style sheet swaps this for a colour that suits light or dark.
const INK: RGBColor = RGBColor(0x66, 0x70, 0x80);
const GRID: RGBAColor = RGBAColor(0x80, 0x88, 0x98, 0.2);
const HELD: RGBColor = RGBColor(0x2F, 0x7D, 0xD8);
const MISSED: RGBColor = RGBColor(0xE0, 0x62, 0x1F);
const SERIES: [RGBColor; 7] = [
    HELD,
    MISSED,
    RGBColor(0x1F, 0x9E, 0x74),
    RGBColor(0xA8, 0x5C, 0xC9),
    RGBColor(0xC9, 0xA2, 0x27),
    RGBColor(0xD1, 0x4D, 0x7A),
    RGBColor(0x3A, 0xB0, 0xC4),
];
/// More bars than this run together.
const MAX_BARS: usize = 150;

pub type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// As CSS writes it.
pub fn series_colour(place: usize) -> String {
    let RGBColor(red, green, blue) = SERIES[place % SERIES.len()];
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn svg(size: (u32, u32), draw: impl FnOnce(&mut ChartBuilder<SVGBackend>) -> Drawn<()>) -> Drawn<String> {
    let mut text = String::new();
    {
        let area: DrawingArea<_, Shift> = SVGBackend::with_string(&mut text, size).into_drawing_area();
        draw(ChartBuilder::on(&area).margin(16).margin_right(44).x_label_area_size(48).y_label_area_size(72))?;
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

pub fn hit_rates<'a>(methods: impl Iterator<Item = &'a Scores>) -> Drawn<String> {
    svg(SIZE, |builder| {
        let mut chart = builder.build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
        draw_axes!(chart, "promised", &|share| percent(*share), "held", &|share| percent(*share));
        chart.draw_series(DashedLineSeries::new([(0.0, 0.0), (1.0, 1.0)], 5, 5, INK.into()))?;
        for (scores, colour) in methods.zip(SERIES.iter().cycle()).collect::<Vec<_>>().into_iter().rev() {
            let mut rates: Vec<_> = scores.levels.iter().map(|level| (level.cl, level.hit)).collect();
            rates.sort_by(|a, b| a.0.total_cmp(&b.0));
            chart.draw_series(LineSeries::new(rates, colour.filled().stroke_width(2)).point_size(3))?;
        }
        Ok(())
    })
}

pub fn estimates(points: &[Point]) -> Drawn<String> {
    let span = span(points.iter().flat_map(|point| [point.actual, point.estimate]));
    svg(SIZE, |builder| {
        let mut chart = builder.build_cartesian_2d(span.clone().log_scale(), span.clone().log_scale())?;
        draw_axes!(chart, "estimate", &|effort| figure(*effort), "actual", &|effort| figure(*effort));
        chart.draw_series(DashedLineSeries::new([(span.start, span.start), (span.end, span.end)], 5, 5, INK.into()))?;
        chart.draw_series(points.iter().map(|point| {
            Circle::new((point.estimate.max(span.start), point.actual), 3, colour(point).mix(0.65).filled())
        }))?;
        Ok(())
    })
}

/// In the order of their dates if they have any, and otherwise of their estimates.
pub fn intervals(points: &[Point]) -> Drawn<String> {
    let mut points: Vec<_> = crate::stats::random::spaced(points.len(), MAX_BARS).map(|index| &points[index]).collect();
    points.sort_by(|a, b| a.date.cmp(&b.date).then(a.estimate.total_cmp(&b.estimate)));
    let span = span(points.iter().flat_map(|point| [point.actual, point.lower, point.upper.unwrap_or(0.0)]));
    let date = |place: &f64| {
        points.get(*place as usize).and_then(|point| point.date).map_or(String::new(), |date| date.to_string())
    };
    let across = if points.iter().any(|point| point.date.is_some()) {
        "in the order finished"
    } else {
        "from the smallest estimate to the largest"
    };
    svg(WIDE, |builder| {
        let mut chart = builder.build_cartesian_2d(-1.0..points.len() as f64, span.clone().log_scale())?;
        draw_axes!(chart, across, &date, "effort", &|effort| figure(*effort));
        let bar = |(point, place): (&&Point, f64)| {
            PathElement::new(
                [(place, point.lower.max(span.start)), (place, point.upper.unwrap_or(span.end).max(span.start))],
                INK.mix(0.4).stroke_width(4),
            )
        };
        chart.draw_series(points.iter().zip((0..).map(f64::from)).map(bar))?;
        chart.draw_series(
            points
                .iter()
                .zip((0..).map(f64::from))
                .map(|(point, place)| Circle::new((place, point.actual), 3, colour(point).filled())),
        )?;
        Ok(())
    })
}

fn colour(point: &Point) -> RGBColor {
    if (point.lower..=point.upper.unwrap_or(f64::INFINITY)).contains(&point.actual) { HELD } else { MISSED }
}

/// Whole powers of ten that cover the positive efforts.
fn span(efforts: impl Iterator<Item = f64>) -> Range<f64> {
    let powers = efforts.filter(|effort| *effort > 0.0).map(f64::log10);
    let (low, high) = powers.fold((f64::MAX, f64::MIN), |(low, high), power| (low.min(power), high.max(power)));
    10f64.powf((low - 0.02).floor())..10f64.powf((high + 0.02).ceil())
}
