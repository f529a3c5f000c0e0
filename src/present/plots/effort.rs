//! What a project or a total may take.

use std::ops::Range;

use plotters::prelude::*;

use super::{Drawn, GOOD, GRID, HELD, INK, LABELS, MISSED, svg};
use crate::present::answer::Quantile;
use crate::present::{Answer, Measure, figure, percent};
use crate::stats::summary::weighted_mean;

const SIZE: (u32, u32) = (760, 300);
/// A step of the curve that holds this much, and this many times its neighbours, is an effort that is hit exactly.
const SPIKE: (f64, f64) = (0.03, 4.0);
/// How far the curve is smoothed, as a share of the width of its middle 80%. Its bumps are those of a short history.
const SMOOTHING: f64 = 0.2;
/// Points lie on whole pixels, so a line through every one of them would be ragged.
const STRIDE: usize = 4;

/// How likely each effort is, with the first interval shaded. The answer must have a curve.
pub fn spread(answer: &Answer, Measure { noun, .. }: Measure) -> Drawn<String> {
    let across = across(answer);
    let (heights, spikes) = heights(&answer.curve);
    let top = 1.12 * heights.iter().map(|(_, height)| *height).fold(f64::MIN_POSITIVE, f64::max);
    svg(SIZE, 16, |builder| {
        let mut chart = builder.build_cartesian_2d(across.clone(), 0.0..top)?;
        let mut mesh = chart.configure_mesh();
        let mesh = mesh.disable_mesh().disable_y_axis().axis_style(INK.mix(0.5)).x_labels(7).x_desc(noun);
        mesh.label_style(("sans-serif", 16).into_font().color(&INK))
            .x_label_formatter(&|effort| figure(*effort))
            .draw()?;
        let area = |from: f64, to: f64| {
            let (from, to) = (from.max(across.start), to.min(across.end));
            let within = heights.iter().copied().filter(|(effort, _)| (from..to).contains(effort));
            let edge = |effort: f64| {
                (effort, heights[heights.partition_point(|(own, _)| *own < effort).min(heights.len() - 1)].1)
            };
            [(from, 0.0), edge(from)].into_iter().chain(within).chain([edge(to), (to, 0.0)]).collect::<Vec<_>>()
        };
        chart.draw_series([Polygon::new(area(across.start, across.end), HELD.mix(0.1))])?;
        chart.draw_series(
            answer.intervals.first().map(|range| Polygon::new(area(range.lower, range.upper), HELD.mix(0.3))),
        )?;
        chart.draw_series(LineSeries::new(heights.iter().copied().step_by(STRIDE / 2), HELD.stroke_width(2)))?;
        chart.draw_series(
            spikes
                .iter()
                .map(|&effort| PathElement::new([(effort, 0.0), (effort, top)], HELD.mix(0.6).stroke_width(8))),
        )?;
        for (effort, colour) in marks(answer).filter(|(effort, _)| across.contains(effort)) {
            chart.draw_series(DashedLineSeries::new([(effort, 0.0), (effort, top)], 7, 4, colour.stroke_width(2)))?;
        }
        Ok(())
    })
}

/// Whether its [spread] has a bar for an effort that is often hit exactly.
pub fn has_spike(answer: &Answer) -> bool {
    !heights(&answer.curve).1.is_empty()
}

/// The chance of staying within each effort. The answer must have a curve.
pub fn chances(answer: &Answer, Measure { noun, .. }: Measure) -> Drawn<String> {
    let across = across(answer);
    let chance = |effort: f64| {
        let above = answer.curve.partition_point(|point| point.effort < effort).clamp(1, answer.curve.len() - 1);
        let [low, high] = [answer.curve[above - 1], answer.curve[above]];
        low.p + (high.p - low.p) * (effort - low.effort) / (high.effort - low.effort).max(f64::MIN_POSITIVE)
    };
    svg((SIZE.0, 340), LABELS, |builder| {
        let mut chart = builder.build_cartesian_2d(across.clone(), 0.0..1.0)?;
        draw_axes!(chart, noun, &|effort| figure(*effort), "chance of staying within", &|share| percent(*share));
        chart.draw_series(LineSeries::new(
            answer.curve.iter().step_by(STRIDE).map(|point| (point.effort, point.p)),
            HELD.stroke_width(3),
        ))?;
        for (effort, colour) in marks(answer).filter(|(effort, _)| across.contains(effort)) {
            let corner = (effort, chance(effort));
            chart.draw_series(DashedLineSeries::new(
                [(effort, 0.0), corner, (across.start, corner.1)],
                7,
                4,
                colour.stroke_width(2),
            ))?;
            chart.draw_series([Circle::new(corner, 5, colour.filled())])?;
        }
        Ok(())
    })
}

fn across(Answer { curve, .. }: &Answer) -> Range<f64> {
    curve[0].effort..curve[curve.len() - 1].effort
}

/// The estimate, the commitment and the budget.
fn marks(answer: &Answer) -> impl Iterator<Item = (f64, RGBColor)> {
    let commitment = answer.quantiles.first().map(|&Quantile { effort, .. }| (effort, GOOD));
    [Some((answer.estimate, HELD)), commitment, answer.budget.map(|budget| (budget.effort, MISSED))]
        .into_iter()
        .flatten()
}

/// The smoothed mass of each step, without the spikes, and where those stand.
fn heights(curve: &[Quantile]) -> (Vec<(f64, f64)>, Vec<f64>) {
    let masses: Vec<_> =
        curve.windows(2).map(|pair| (f64::midpoint(pair[0].effort, pair[1].effort), pair[1].p - pair[0].p)).collect();
    let reach = (SMOOTHING * curve.iter().filter(|point| (0.1..0.9).contains(&point.p)).count() as f64).ceil() as usize;
    let near = |step: usize, reach: usize| step.saturating_sub(reach)..(step + reach + 1).min(masses.len());
    let is_spike = |step: usize| {
        let (least, times) = SPIKE;
        masses[step].1 > least && near(step, 1).all(|other| other == step || masses[step].1 > times * masses[other].1)
    };
    let height = |step: usize| {
        let others = near(step, reach).filter(|&other| !is_spike(other));
        (
            masses[step].0,
            weighted_mean(others.map(|other| (masses[other].1, (reach + 1 - step.abs_diff(other)) as f64))),
        )
    };
    let steps = 0..masses.len();
    (steps.clone().map(height).collect(), steps.filter(|&step| is_spike(step)).map(|step| masses[step].0).collect())
}
