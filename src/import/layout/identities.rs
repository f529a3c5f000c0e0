//! Columns that are worked out from the effort. The test is equality to the last digit that was written,
//! so no correlation, however strong, passes it.

use crate::stats::summary::{mean, quantile, sorted, variance};

/// An identity must hold in this share of the rows that have its terms.
const MOST: f64 = 0.85;
const MIN_ROWS: usize = 6;
/// A small whole number may be rounded by much more, but is far likelier to be exact.
const MAX_RELATIVE_ROUNDING: f64 = 0.03;
/// A line has two free numbers, and several are tried.
const MIN_LINE_ROWS: usize = 8;
/// Efforts within this factor of each other are close.
const CLOSE: f64 = 1.15;
const MIN_CLOSE_PAIRS: usize = 40;
/// Pairs are tried among this many columns.
const MAX_PAIRED: usize = 200;

/// A number, and how far rounding may have moved it.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    value: f64,
    rounding: f64,
}

impl Figure {
    pub fn new(value: f64) -> Self {
        // Single precision drops the noise that a spreadsheet's arithmetic leaves in the last digits.
        let decimals = (value as f32).to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
        Self {
            value,
            rounding: (0.5 * 0.1f64.powi(decimals as i32)).min(MAX_RELATIVE_ROUNDING * value.abs())
                + 1e-6 * value.abs(),
        }
    }

    fn ln(self) -> Option<Self> {
        (self.value > 0.0).then(|| Self { value: self.value.ln(), rounding: self.rounding / self.value })
    }

    fn through(self, curve: impl Fn(f64) -> f64) -> Self {
        let value = curve(self.value);
        Self { value, rounding: (curve(self.value + self.rounding) - value).abs() }
    }

    fn plus(self, sign: f64, other: Self) -> Self {
        Self { value: self.value + sign * other.value, rounding: self.rounding + other.rounding }
    }
}

type Series = Vec<Option<Figure>>;

/// A column of numbers, on a sample of rows.
pub struct Suspect {
    pub figures: Series,
    /// A size or a plan: what others are worked out with, and never the result.
    pub is_given: bool,
    pub is_left_out: bool,
}

/// How a column follows from the effort, and the other column that it takes, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Multiple,
    Function,
    With(usize),
    Part,
    Copy(usize),
}

/// For each column that is not left out yet, the identity that shows it to be computed from the effort.
pub fn find(effort: &Series, suspects: &[Suspect]) -> Vec<Option<Identity>> {
    let logs = |series: &Series| series.iter().map(|figure| (*figure)?.ln()).collect::<Series>();
    let (log_effort, logged): (_, Vec<_>) =
        (logs(effort), suspects.iter().map(|suspect| logs(&suspect.figures)).collect());
    let is_multiple: Vec<_> =
        logged.iter().map(|own| varies(own) && is_constant(&combined(&log_effort, -1.0, own), None)).collect();
    let alone = |column: usize| {
        let is_function = || varies(&suspects[column].figures) && is_function_of(effort, &suspects[column].figures);
        is_multiple[column].then_some(Identity::Multiple).or_else(|| is_function().then_some(Identity::Function))
    };
    let mut found: Vec<_> = (0..suspects.len()).map(alone).collect();
    let paired: Vec<_> = (0..suspects.len())
        .filter(|&column| found[column].is_none() && varies(&suspects[column].figures))
        .take(MAX_PAIRED)
        .collect();

    for (index, &first) in paired.iter().enumerate() {
        let mut rest = combined(effort, -1.0, &suspects[first].figures);
        for (count, &second) in paired[index + 1..].iter().enumerate() {
            let (one, other) = (&suspects[first], &suspects[second]);
            let holds = |effort: &Series, one: &Series, other: &Series, constant| {
                [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0)]
                    .iter()
                    .any(|&(a, b)| is_constant(&combined(&combined(effort, a, one), b, other), constant))
            };
            let are_parts =
                is_constant(&combined(&combined(effort, -1.0, &one.figures), -1.0, &other.figures), Some(0.0))
                    && !one.is_given
                    && !other.is_given;
            if are_parts {
                (found[first], found[second]) = (Some(Identity::Part), Some(Identity::Part));
            } else if holds(effort, &one.figures, &other.figures, Some(0.0))
                || varies(&logged[first])
                    && varies(&logged[second])
                    && holds(&log_effort, &logged[first], &logged[second], None)
            {
                let is_out = |column: usize| suspects[column].is_left_out || found[column].is_some();
                if let Some((result, term)) = result_of([first, second], suspects, [is_out(first), is_out(second)]) {
                    found[result].get_or_insert(Identity::With(term));
                }
            }
            // Phases stand side by side, and one that a project skipped may be left empty.
            rest = rest
                .iter()
                .zip(&other.figures)
                .map(|(rest, part)| rest.map(|rest| part.map_or(rest, |part| rest.plus(-1.0, part))))
                .collect();
            if count > 0 && is_constant(&rest, Some(0.0)) {
                paired[index..=index + count + 1].iter().for_each(|&part| found[part] = Some(Identity::Part));
            }
        }
    }
    for &column in &paired {
        let is_out = |other: &&usize| **other != column && (suspects[**other].is_left_out || found[**other].is_some());
        let original = paired
            .iter()
            .filter(is_out)
            .find(|&&other| is_near_copy(&suspects[column].figures, &suspects[other].figures, effort))
            .copied();
        found[column] = found[column].or(original.map(Identity::Copy));
    }
    found
        .iter()
        .zip(suspects)
        .map(|(identity, suspect)| identity.filter(|_| !suspect.is_given && !suspect.is_left_out))
        .collect()
}

/// Of two columns that make the effort together, the one that was worked out, and the other. Beside a
/// duration that is already left out, a team's size stays; an average staffing of 3.47 does not.
fn result_of([first, second]: [usize; 2], suspects: &[Suspect], is_out: [bool; 2]) -> Option<(usize, usize)> {
    let looks_computed = |column: usize| {
        let values: Vec<_> = suspects[column].figures.iter().flatten().map(|figure| figure.value).collect();
        2 * values.iter().filter(|value| (4.0 * **value).fract() != 0.0).count() > values.len()
            && 2 * distinct(&values) > values.len()
    };
    match (suspects[first].is_given, suspects[second].is_given, is_out) {
        (true, _, _) => Some((second, first)),
        (_, true, _) => Some((first, second)),
        (.., [true, _]) => looks_computed(second).then_some((second, first)),
        (.., [_, true]) => looks_computed(first).then_some((first, second)),
        _ if looks_computed(first) && !looks_computed(second) => Some((first, second)),
        _ => Some((second, first)),
    }
}

/// Whether a column is a straight line in a power or a logarithm of the effort, or follows it in any other way
/// without one step out of order.
fn is_function_of(effort: &Series, column: &Series) -> bool {
    const CURVES: [fn(f64) -> f64; 7] = [f64::abs, f64::ln, f64::ln_1p, f64::sqrt, f64::cbrt, f64::recip, |x| x * x];
    let mut pairs: Vec<_> = effort.iter().zip(column).filter_map(|(effort, own)| effort.zip(*own)).collect();
    pairs.sort_by(|a, b| a.0.value.total_cmp(&b.0.value));
    let logged: Vec<_> = pairs.iter().filter_map(|(effort, own)| effort.ln().zip(own.ln())).collect();
    let curved = |curve| pairs.iter().map(|(effort, own)| (effort.through(curve), *own)).collect::<Vec<_>>();
    is_a_line(&logged) || CURVES.into_iter().any(|curve| is_a_line(&curved(curve))) || keeps_its_order(&pairs)
}

/// The points are in order. The slope is a median (Theil's), so that one mistyped row does not hide the line.
fn is_a_line(points: &[(Figure, Figure)]) -> bool {
    let across = points.iter().zip(&points[points.len() / 2..]);
    let slopes = across.map(|(from, to)| (to.1.value - from.1.value) / (to.0.value - from.0.value));
    let slope = quantile(&sorted(slopes.filter(|slope| slope.is_finite())), 0.5);
    let is_spread = varies(&points.iter().map(|(_, y)| Some(*y)).collect());
    let rest = points.iter().map(|(x, y)| Some(y.plus(-1.0, x.through(|x| slope * x))));
    is_spread && points.len() >= MIN_LINE_ROWS && slope != 0.0 && is_constant(&rest.collect(), None)
}

/// A good predictor also keeps projects of very different efforts in order, so only close efforts are evidence.
fn keeps_its_order(pairs: &[(Figure, Figure)]) -> bool {
    let (mut rises, mut falls, mut close) = (false, false, 0);
    for (index, (effort, own)) in pairs.iter().enumerate() {
        for (larger, other) in pairs[index + 1..].iter().filter(|(_, other)| other.value != own.value) {
            let is_tie = larger.value == effort.value;
            (rises, falls) = (rises || is_tie || other.value > own.value, falls || is_tie || other.value < own.value);
            close += usize::from(larger.value < CLOSE * effort.value);
        }
    }
    rises != falls && close >= MIN_CLOSE_PAIRS
}

fn combined(first: &Series, sign: f64, second: &Series) -> Series {
    first.iter().zip(second).map(|(first, second)| Some((*first)?.plus(sign, (*second)?))).collect()
}

/// Whether the figures are all one value, to within their rounding: the one given, or else any.
fn is_constant(series: &Series, value: Option<f64>) -> bool {
    let figures = || series.iter().flatten();
    let (count, usual_rounding) = (figures().count(), mean(figures().map(|figure| figure.rounding)));
    let slack = if value.is_some() { 0.0 } else { usual_rounding / 2.0 };
    let value = value.unwrap_or_else(|| quantile(&sorted(figures().map(|figure| figure.value)), 0.5));
    count >= MIN_ROWS
        && figures().filter(|figure| (figure.value - value).abs() <= figure.rounding + slack).count() as f64
            >= MOST * count as f64
}

/// Whether the figures differ by much more than their rounding, without which any identity would hold.
fn varies(series: &Series) -> bool {
    let values: Vec<_> = series.iter().flatten().map(|figure| figure.value).collect();
    let rounding = mean(series.iter().flatten().map(|figure| figure.rounding));
    distinct(&values) >= 3 && variance(&values).sqrt() > 6.0 * rounding && !is_constant(series, None)
}

/// Whether two columns agree in a good share of rows, on many different values. To agree on the effort
/// itself does not count: a team's estimate often does.
fn is_near_copy(first: &Series, second: &Series, effort: &Series) -> bool {
    let value = |series: &Series, row: usize| series[row].map(|figure| figure.value);
    let agreed = (0..first.len())
        .filter(|&row| value(first, row) == value(second, row) && value(first, row) != value(effort, row));
    let agreed: Vec<_> = agreed.filter_map(|row| value(first, row)).collect();
    3 * agreed.len() > first.len() && 3 * distinct(&agreed) > 2 * agreed.len().max(MIN_ROWS)
}

fn distinct(values: &[f64]) -> usize {
    sorted(values.iter().copied()).chunk_by(|a, b| a == b).count()
}
