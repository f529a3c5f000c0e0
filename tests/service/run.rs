//! A command that has run, and what it said.

use std::process::Command;

use serde_json::Value;

use crate::harness::{ADMIN_KEY, App, Home};

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.code == 0 && self.out.contains(words), "{}{} lacks {words}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.says("").out).unwrap()
    }

    #[track_caller]
    pub fn fails(self, code: i32, words: &str) {
        assert!(
            self.code == code && self.out.is_empty() && self.err.contains(words),
            "{}: {}{} lacks {words}",
            self.code,
            self.out,
            self.err
        );
    }
}

/// In its folder.
pub fn run(home: &Home, line: &str) -> Run {
    Run::of(home.command().current_dir(home.folder()).args(shlex::split(line).unwrap()))
}

/// Against a server that has the tests' own key.
pub fn run_against(app: &App, line: &str) -> Run {
    Run::of(app.home.command().env("EFFORTCAST_KEY", ADMIN_KEY).args(shlex::split(line).unwrap()))
}
