//! Asks, on a terminal, what a file leaves in doubt.

use std::io::{IsTerminal, Write, stderr, stdin};

use super::failure::flag;
use super::output::remark;
use crate::error::{Code, Error, Remedy};

/// Gives the argument that the user chose. Only those that the command `accepts` are offered.
pub fn settle(error: &Error, accepts: impl Fn(&str) -> bool) -> Option<String> {
    let argument = |remedy: &Remedy, value: &str| format!("{}={value}", flag(&remedy.option));
    let is_accepted = |remedy: &&Remedy| accepts(&argument(remedy, remedy.value.as_deref().unwrap_or("NAME")));
    let choices: Vec<_> = error.remedies.iter().filter(is_accepted).collect();
    if error.code != Code::Ambiguous || choices.is_empty() || !stdin().is_terminal() || !stderr().is_terminal() {
        return None;
    }
    remark(&format!("A question: {}.", error.cause));
    for (Remedy { option, value, when }, number) in choices.iter().zip(1..) {
        let value = shlex::try_quote(value.as_deref().unwrap_or("NAME")).unwrap_or_default();
        remark(format!("  {number}. {} {value} {}", flag(option), when.as_deref().unwrap_or_default()).trim_end());
    }
    let chosen = loop {
        let number = answer("Type a number, or press Enter to stop")?.parse::<usize>().ok();
        if let Some(chosen) = number.and_then(|number| choices.get(number.checked_sub(1)?)) {
            break chosen;
        }
    };
    Some(argument(chosen, &chosen.value.clone().or_else(|| answer("Type the name"))?))
}

/// Gives none for an empty line.
fn answer(question: &str) -> Option<String> {
    write!(stderr(), "{question}: ").ok()?;
    let line = stdin().lines().next()?.ok()?;
    Some(line.trim().to_owned()).filter(|line| !line.is_empty())
}
