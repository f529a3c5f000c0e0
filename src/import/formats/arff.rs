//! Weka's ARFF. Its values may be in either kind of quotes, after spaces, which a CSV reader does not allow.

use super::typed::typed_number;
use crate::error::{Code, Error};
use crate::import::table::{MAX_COLUMNS, Row, Table};

pub fn begins(text: &str) -> bool {
    text.split(['\n', '\r'])
        .map(str::trim)
        .find(|line| says_something(line))
        .is_some_and(|line| after(line, "@relation").is_some())
}

pub fn read(text: &str) -> Result<Table, Error> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| says_something(line));
    let mut table = Table::default();
    for (_, line) in lines.by_ref().take_while(|(_, line)| after(line, "@data").is_none()) {
        let Some(declaration) = after(line, "@attribute") else { continue };
        let (name, kind) = token(declaration, |mark| mark.is_whitespace() || mark == '{');
        let position = table.add_column(&name)?;
        table.categories.extend(kind.starts_with('{').then_some(position));
    }
    for (number, mut line) in lines {
        if line.starts_with('{') {
            return Err(Code::UnreadableFile
                .because(format!("line {number} is sparse ARFF, which is not read; save the file with every value")));
        }
        let mut cells = csv::StringRecord::new();
        while cells.len() <= MAX_COLUMNS {
            let (value, rest) = token(line, |mark| matches!(mark, ',' | '\t' | '%'));
            cells.push_field(&if value.parse::<f64>().is_ok() { typed_number(&value) } else { value.as_str().into() });
            match rest.strip_prefix(',').unwrap_or(rest) {
                rest if rest.is_empty() || rest.starts_with('%') => break,
                rest => line = rest,
            }
        }
        table.add_row(Row { number, cells })?;
    }
    Ok(table)
}

fn says_something(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('%')
}

fn after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    line.split_at_checked(keyword.len()).filter(|(start, _)| start.eq_ignore_ascii_case(keyword)).map(|(_, rest)| rest)
}

/// The first value, quoted or up to its end, and what follows it.
fn token(text: &str, is_end: impl Fn(char) -> bool) -> (String, &str) {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|mark| matches!(mark, '\'' | '"')) else {
        let (value, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
        return (value.trim_end().to_owned(), rest.trim_start());
    };
    let (mut marks, mut value) = (text[1..].chars(), String::new());
    while let Some(mark) = marks.next().filter(|mark| *mark != quote) {
        value.push(if mark == '\\' {
            marks.next().map_or(mark, |escaped| if "nrt".contains(escaped) { ' ' } else { escaped })
        } else {
            mark
        });
    }
    (value, marks.as_str().trim_start())
}
