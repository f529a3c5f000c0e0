//! How a command fails: a message on standard error, and an exit code that a script can act on.

use std::io::ErrorKind;
use std::process::ExitCode;

use super::output::{Output, remark};
use crate::api::Problem;
use crate::service::Error;

pub fn report(error: &anyhow::Error, output: &Output) -> ExitCode {
    // As when the output goes to `head`.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let problem = error.downcast_ref::<Error>().cloned().map(Problem::from);
    match problem.as_ref().filter(|_| output.json).and_then(|problem| serde_json::to_string(problem).ok()) {
        Some(json) => eprintln!("{json}"),
        None => remark(&format!("error: {error:#}")),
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
