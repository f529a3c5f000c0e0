//! Plots of dates: a burn-up, a backtest, and how a forecast moved.

use std::ops::Range;

use chrono::NaiveDate;
use plotters::prelude::*;

use super::{Drawn, GOOD, GRID, HELD, INK, LABELS, MISSED, WIDE, svg};
use crate::evaluation::track_record::DateSubject;
use crate::history::calendar_day;
use crate::methods::Interval;
use crate::present::count;
use crate::schedule::Schedule;
use crate::schedule::answer::{BurnUp, FuturePoint};
use crate::schedule::backtest::PastForecast;

const SIZE: (u32, u32) = (760, 340);

fn at(date: NaiveDate) -> f64 {
    date.to_epoch_days().into()
}

/// The year is shown only on an axis of more than about a year.
fn date_label(days: &Range<f64>) -> impl Fn(&f64) -> String + use<> {
    let format = if days.end - days.start > 330.0 { "%b %Y" } else { "%-d %b" };
    move |day| calendar_day(*day).format(format).to_string()
}

fn whole(number: &f64) -> String {
    if number.fract() == 0.0 && *number >= 0.0 { count(*number as usize) } else { String::new() }
}

/// With a little room at each end, and at least a week wide.
fn around(days: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let (first, last) = (days.clone().fold(f64::MAX, f64::min), days.fold(f64::MIN, f64::max));
    let room = ((last - first) * 0.05).max(3.5);
    first - room..last + room
}

/// What is done, the scope, the fan of what is to come, the finish with its range, and the deadline.
pub fn burn_up(schedule: &Schedule, BurnUp { past, future, goal }: &BurnUp) -> Drawn<String> {
    let (today, end) = (at(schedule.as_of), future.last().map_or(0.0, |point| at(point.date)));
    let days = past.first().map_or(today, |point| at(point.date))..end.max(today + 1.0);
    let heights =
        future.iter().map(|point| point.upper).chain(past.iter().filter_map(|point| point.scope)).chain(*goal);
    let bottom = past.first().map_or(0, |point| point.done.min(0)) as f64;
    let top = 1.08 * heights.max().unwrap_or(0).max(1) as f64;
    let ahead = |of: fn(&FuturePoint) -> u64| future.iter().map(move |point| (at(point.date), of(point) as f64));
    svg(SIZE, LABELS, |builder| {
        let mut chart = builder.build_cartesian_2d(days.clone(), bottom..top)?;
        draw_axes!(chart, "", &date_label(&days), format!("{} done", schedule.unit), &whole);
        let fan: Vec<_> = ahead(|point| point.upper).chain(ahead(|point| point.lower).rev()).collect();
        chart.draw_series([Polygon::new(fan, HELD.mix(0.25))])?;
        let scope = past.iter().filter_map(|point| Some((at(point.date), point.scope? as f64)));
        chart.draw_series(LineSeries::new(scope, INK.stroke_width(2)))?;
        chart.draw_series(LineSeries::new(
            past.iter().map(|point| (at(point.date), point.done as f64)),
            HELD.stroke_width(3),
        ))?;
        chart.draw_series(DashedLineSeries::new(ahead(|point| point.estimate), 7, 4, HELD.stroke_width(2)))?;
        let deadline = schedule.by.iter().take(1).flat_map(|by| [(at(by.date), bottom), (at(by.date), top)]);
        chart.draw_series(LineSeries::new(deadline, MISSED.stroke_width(2)))?;
        if let Some((finish, height)) = schedule.finish.as_ref().zip(goal.map(|goal| goal as f64)) {
            let point = |date: Option<NaiveDate>| (date.map_or(days.end, at).min(days.end), height);
            let range = [finish.intervals[0].lower, finish.intervals[0].upper].map(point);
            chart.draw_series(LineSeries::new(range, GOOD.stroke_width(3)))?;
            chart.draw_series([Circle::new(point(finish.estimate), 6, GOOD.filled())])?;
        }
        Ok(())
    })
}

/// Each past forecast's range, the usual simulation's beside it, and the days that the work took. There is at least one.
pub fn past_forecasts(cases: &[PastForecast]) -> Drawn<String> {
    let days = around(cases.iter().map(|case| at(case.as_of)));
    let top = 1.08
        * cases
            .iter()
            .map(|case| case.ours.upper.max(case.usual.upper).max(case.days.unwrap_or(0.0)))
            .fold(1.0, f64::max);
    let width = (days.end - days.start) / 90.0;
    svg(WIDE, LABELS, |builder| {
        let mut chart = builder.build_cartesian_2d(days.clone(), 0.0..top)?;
        draw_axes!(chart, "the day of the forecast", &date_label(&days), "days until done", &whole);
        for PastForecast { as_of, ours, usual, days, .. } in cases {
            let bar = |from: f64, range: &Interval, colour: RGBAColor| {
                Rectangle::new([(from, range.lower), (from + width, range.upper)], colour.filled())
            };
            chart
                .draw_series([bar(at(*as_of) - width, ours, HELD.mix(0.45)), bar(at(*as_of), usual, INK.mix(0.35))])?;
            let colour = if days.is_some_and(|days| ours.holds(days)) { GOOD } else { MISSED };
            chart.draw_series([Circle::new((at(*as_of), days.unwrap_or(top)), 5, colour.filled())])?;
        }
        Ok(())
    })
}

/// The forecast date and its range, against the day on which it was made. There is none for a single forecast.
pub fn moves(DateSubject { forecasts, actual, .. }: &DateSubject) -> Drawn<Option<String>> {
    let dated = forecasts
        .iter()
        .filter_map(|own| Some((at(own.as_of), [own.interval.lower?, own.estimate?, own.interval.upper?].map(at))));
    let points: Vec<_> = dated.collect();
    if points.len() < 2 {
        return Ok(None);
    }
    let (made, ends) = (
        around(points.iter().map(|point| point.0)),
        around(points.iter().flat_map(|point| point.1).chain(actual.map(at))),
    );
    let line = |which: usize| points.iter().map(move |(made, dates)| (*made, dates[which]));
    let plot = svg(SIZE, LABELS + 24, |builder| {
        let mut chart = builder.build_cartesian_2d(made.clone(), ends.clone())?;
        draw_axes!(chart, "the day of the forecast", &date_label(&made), "forecast finish", &date_label(&ends));
        chart.draw_series([Polygon::new(line(2).chain(line(0).rev()).collect::<Vec<_>>(), HELD.mix(0.25))])?;
        chart.draw_series(LineSeries::new(line(1), HELD.filled().stroke_width(2)).point_size(4))?;
        let done = actual.iter().flat_map(|date| [(made.start, at(*date)), (made.end, at(*date))]);
        chart.draw_series(LineSeries::new(done, GOOD.stroke_width(2)))?;
        Ok(())
    });
    plot.map(Some)
}
