//! Forecasts against what happened.

use std::ops::Range;

use plotters::prelude::*;

use super::{Drawn, GRID, HELD, INK, LABELS, MISSED, SERIES, SIZE, WIDE, svg};
use crate::evaluation::track_record::Slice;
use crate::evaluation::{Point, Scores};
use crate::present::{figure, percent};

/// More bars than this run together.
const MAX_BARS: usize = 150;

pub fn hit_rates<'a>(methods: impl Iterator<Item = &'a Scores>) -> Drawn<String> {
    svg(SIZE, LABELS, |builder| {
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
    svg(SIZE, LABELS, |builder| {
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
    svg(WIDE, LABELS, |builder| {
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

/// Each period's hit rate, with what chance leaves open, against the promise.
pub fn periods(periods: &[Slice], cl: f64) -> Drawn<String> {
    let rates = periods.iter().filter_map(|period| Some((&period.name, period.tally.at(cl)?)));
    let rates: Vec<_> = rates.filter_map(|(name, level)| Some((name, level.hit?, level.lower, level.upper))).collect();
    let name = |place: &f64| {
        let is_whole = *place > -0.01 && (place - place.round()).abs() < 0.01;
        rates.get(place.round() as usize).filter(|_| is_whole).map_or(String::new(), |(name, ..)| name.to_string())
    };
    let across = -0.5..rates.len() as f64 - 0.5;
    svg(SIZE, LABELS, |builder| {
        let mut chart = builder.build_cartesian_2d(across.clone(), 0.0..1.0)?;
        draw_axes!(chart, "period", &name, "held", &|share| percent(*share));
        chart.draw_series(DashedLineSeries::new([(across.start, cl), (across.end, cl)], 5, 5, INK.into()))?;
        for (&(_, hit, lower, upper), place) in rates.iter().zip((0..).map(f64::from)) {
            let colour = if upper < cl { MISSED } else { HELD };
            chart
                .draw_series([PathElement::new([(place, lower), (place, upper)], colour.mix(0.35).stroke_width(8))])?;
            chart.draw_series([Circle::new((place, hit), 5, colour.filled())])?;
        }
        Ok(())
    })
}

fn colour(point: &Point) -> RGBColor {
    if (point.lower..=point.upper.unwrap_or(f64::INFINITY)).contains(&point.actual) { HELD } else { MISSED }
}

/// A little more than the whole powers of ten that cover the positive efforts.
fn span(efforts: impl Iterator<Item = f64>) -> Range<f64> {
    let powers = efforts.filter(|effort| *effort > 0.0).map(f64::log10);
    let (low, high) = powers.fold((f64::MAX, f64::MIN), |(low, high), power| (low.min(power), high.max(power)));
    0.8 * 10f64.powf(low.floor())..1.1 * 10f64.powf(high.ceil())
}
