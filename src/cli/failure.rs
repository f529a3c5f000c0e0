//! How a command fails: a message on standard error, and an exit code that a script can act on.

use std::io::ErrorKind;
use std::process::ExitCode;

use super::interrupt::Interrupted;
use super::output::{Output, remark};
use super::require::TooUnlikely;
use crate::api::Problem;
use crate::error::{Error, Terms};

pub fn flag(parameter: &str) -> String {
    format!("--{}", parameter.replace('_', "-"))
}

struct CommandTerms;

impl Terms for CommandTerms {
    const VERB: &str = "add";

    fn parameter(name: &str) -> String {
        format!("`{}`", flag(name))
    }

    fn setting(option: &str, value: Option<&str>) -> String {
        match value.unwrap_or("NAME") {
            "true" if ["confirm", "cascade"].contains(&option) => Self::parameter(option),
            value => format!("`{} {}`", flag(option), shlex::try_quote(value).unwrap_or_default()),
        }
    }
}

pub fn report(error: &anyhow::Error, output: &Output) -> ExitCode {
    // As when the output goes to `head`.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let problem = error.downcast_ref::<Error>().cloned().map(Problem::from);
    match problem.as_ref().filter(|_| output.json).and_then(|problem| serde_json::to_string(problem).ok()) {
        Some(json) => eprintln!("{json}"),
        None => {
            let said = error
                .chain()
                .map(|cause| cause.downcast_ref().map_or_else(|| cause.to_string(), Error::worded::<CommandTerms>));
            remark(&format!("error: {}", Vec::from_iter(said).join(": ")));
        }
    }
    if error.is::<TooUnlikely>() {
        return ExitCode::from(8);
    } else if error.is::<Interrupted>() {
        return ExitCode::from(130);
    }
    ExitCode::from(match problem.map(|problem| problem.status) {
        Some(400 | 413 | 422) => 3,
        Some(404) => 4,
        Some(409) => 5,
        Some(401 | 403) => 6,
        Some(503) => 7,
        _ => 1,
    })
}
