//! What a file leaves in doubt is asked, and money is spoken of as money.

use serde_json::json;

use crate::harness::{App, Home, pluck};
use crate::run::Run;

const TWO_EFFORTS: &str = "size,Design hours,Test hours\n3,30,2\n5,70,5\n";

#[test]
fn the_api_names_each_choice() {
    let problem = App::start().post("/datasets?name=bids", TWO_EFFORTS).expect(422);
    assert_eq!(pluck(&problem["remedies"], "value"), json!(["Design hours", "Test hours"]));
}

/// `script`, from util-linux, gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_asks_and_a_pipe_does_not() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let home = Home::new();
    let file = home.folder().join("bids.csv");
    std::fs::write(&file, TWO_EFFORTS).unwrap();
    Run::of(home.command().args(["upload", "--dry-run"]).arg(&file)).fails(3, "`--target 'Design hours'` or");

    let words = [env!("CARGO_BIN_EXE_effortcast"), "upload", "--dry-run", file.to_str().unwrap()];
    let mut terminal = Command::new("script");
    terminal.args(["-qec", &shlex::try_join(words).unwrap(), "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut terminal = terminal.spawn().unwrap();
    terminal.stdin.take().unwrap().write_all(b"7\n2\n").unwrap();
    let output = terminal.wait_with_output().unwrap();
    let screen = String::from_utf8(output.stdout).unwrap();
    let is_chosen = screen.lines().any(|line| line.starts_with("Test hours") && line.contains("target"));
    assert!(output.status.success() && screen.contains("2. --target 'Test hours'") && is_chosen, "{screen}");
}

#[test]
fn a_cost_is_spent_and_not_taken() {
    let home = Home::new();
    let rows: String = (1..30).map(|size| format!("{size},{}k\n", 20 * size + size % 4 * 9)).collect();
    let file = home.folder().join("costs.csv");
    std::fs::write(&file, format!("size,Actual_cost_EUR\n{rows}")).unwrap();
    let run = Run::of(home.command().args(["estimate", "size=20", "--budget", "450k", "--history"]).arg(file));
    let Run { out, err, .. } = run.says("should cost about 4").says("staying within 450,000 EUR");
    assert!(err.contains("typical cost") && !out.contains("take"), "{out}{err}");
}
