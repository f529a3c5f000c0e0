//! Reading a cell by its column's kind.

use super::{DateOrder, Decimal, dates, durations, numbers, ratings};
use crate::history::{Column, Kind, Role, TimeUnit, Value};

pub const LABEL_MARKS: [char; 3] = [',', ';', '|'];
const BLANKS: [&str; 10] = ["", "?", "-", "--", "–", "—", "n/a", "#n/a", "null", "nan"];
/// Among categories these are values: `NA` may be North America.
const BLANK_NUMBERS: [&str; 3] = ["na", "n.a.", "none"];

/// A column, with its spelling settled.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    pub column: &'a Column,
    pub decimal: Decimal,
    pub dates: DateOrder,
}

impl Reading<'_> {
    /// The value, or what the text failed to be.
    pub fn read(self, text: &str) -> Result<Value, String> {
        let Column { kind, role, levels, unit, .. } = self.column;
        if is_blank(text) || kind.is_numeric() && BLANK_NUMBERS.iter().any(|blank| text.eq_ignore_ascii_case(blank)) {
            return Ok(Value::Missing);
        }
        let is_time_of_work = unit.is_some() && matches!(role, Role::Target | Role::Estimate);
        match kind {
            Kind::Number if is_time_of_work && text.ends_with('%') => Err("a length of time".into()),
            Kind::Number => match self.number(text) {
                // Trackers write 0 where nobody gave an estimate.
                Some(0.0) if *role == Role::Estimate => Ok(Value::Missing),
                Some(..0.0) if *role == Role::Estimate => Err("zero or more".into()),
                number => number.map(Value::Number).ok_or_else(|| "a number".into()),
            },
            Kind::Ordinal => {
                ratings::rank(levels, text).map(Value::Number).ok_or_else(|| format!("one of {}", levels.join(", ")))
            }
            Kind::Date => dates::parse_declared(text, self.dates).map(Value::Number).ok_or_else(|| "a date".into()),
            Kind::Category | Kind::Text => Ok(Value::Text(text.into())),
            Kind::Labels if labels(text).next().is_none() => Ok(Value::Missing),
            Kind::Labels => Ok(Value::Labels(labels(text).map(Box::from).collect())),
        }
    }

    /// Both ends of a range of numbers, such as `30..60`, `30-60` or `30 to 60`. In any other kind of column, that is a value.
    pub fn range(self, text: &str) -> Option<[f64; 2]> {
        let end = |text: &str| self.read(text.trim()).ok()?.number().filter(|_| self.column.kind == Kind::Number);
        let ends = |mark: &str| {
            let (low, high) = text.split_once(mark).filter(|(_, high)| !high.starts_with('.'))?;
            Some([end(low)?, end(high)?])
        };
        ends("..").or_else(|| ["-", "–", " to "].into_iter().find_map(ends).filter(|[low, high]| low < high))
    }

    fn number(self, text: &str) -> Option<f64> {
        let Column { unit, written_in, money, .. } = *self.column;
        if let Some(scale) = money {
            let sum = numbers::split_currency(text).1;
            // Under `Cost (k€)`, `12k` is the same as `12`.
            let scale = if sum.trim_end_matches('.').ends_with(char::is_alphabetic) { scale } else { 1 };
            return Some(numbers::money(sum, self.decimal)? / f64::from(scale));
        }
        // Among months, `2m` is two of them.
        let months = text.strip_suffix(['m', 'M']).filter(|_| written_in.or(unit) == Some(TimeUnit::Months));
        let duration = || numbers::in_range(durations::seconds(text, self.decimal)? / unit?.seconds());
        match (numbers::parse(months.map_or(text, str::trim_end), self.decimal), written_in.zip(unit)) {
            (Some(number), Some((written_in, unit))) => {
                numbers::in_range(number * written_in.seconds() / unit.seconds())
            }
            (number, _) => number.or_else(duration),
        }
    }
}

pub fn is_blank(text: &str) -> bool {
    text.len() <= 4 && BLANKS.iter().any(|blank| text.eq_ignore_ascii_case(blank))
}

pub fn labels(text: &str) -> impl Iterator<Item = &str> {
    text.split(LABEL_MARKS).map(str::trim).filter(|label| !label.is_empty())
}
