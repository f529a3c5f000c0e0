#![cfg(unix)]

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::Value;

use crate::harness::{ADMIN_KEY, App, Home, number};

/// Starts the demo, pastes its line into a shell, and stops it. Gives the answer, and all that was printed.
fn try_demo(home: &Arc<Home>, key: Option<&str>) -> (Value, String) {
    let variable = key.map(|key| ("EFFORTCAST_ADMIN_KEY", key));
    let mut app = App::start_with(home, |command| command.arg("--demo").envs(variable).stderr(Stdio::piped()));
    let mut printed = String::new();
    let line = app
        .output
        .by_ref()
        .map(Result::unwrap)
        .inspect(|line| printed += line)
        .find(|line| line.starts_with("curl"))
        .unwrap();
    let pasted = Command::new("sh").arg("-c").arg(line).envs(variable).env("no_proxy", "127.0.0.1").output().unwrap();
    app.terminate();
    printed.extend(app.output.by_ref().map(Result::unwrap));
    app.process.stderr.take().unwrap().read_to_string(&mut printed).unwrap();
    (serde_json::from_slice(&pasted.stdout).unwrap(), printed)
}

#[test]
fn the_demos_line_works_when_pasted_and_a_second_start_reuses_all() {
    let home = Home::new();
    let (answer, printed) = try_demo(&home, None);
    assert!(number(&answer["estimate"]) > 0.0 && answer["warnings"] == serde_json::json!([]), "{answer}");
    let key = std::fs::read_to_string(home.folder().join("admin.key")).unwrap();
    assert!(printed.contains("synthetic") && !printed.contains(key.trim()) && !printed.contains("link="), "{printed}");
    for file in std::fs::read_dir(home.folder()).unwrap().map(Result::unwrap) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file:?}");
    }

    assert_eq!(try_demo(&home, None).0, answer);
    assert_eq!(std::fs::read_to_string(home.folder().join("admin.key")).unwrap(), key);
    let (again, printed) = try_demo(&home, Some(ADMIN_KEY));
    assert!(again == answer && !printed.contains(ADMIN_KEY), "{printed}");
    assert!(
        App::start_in(&home).get("/datasets/demo-synthetic").expect(200)["warnings"].to_string().contains("synthetic")
    );
}

/// `script` gives the service a terminal.
#[cfg(all(target_os = "linux", feature = "browser-tests"))]
#[test]
fn on_a_terminal_the_demo_prints_a_link_to_its_page() {
    use std::io::{BufRead, BufReader, Write};

    let home = Home::new();
    let serve = format!(
        "exec {} serve --demo --listen 127.0.0.1:0",
        shlex::try_quote(env!("CARGO_BIN_EXE_effortcast")).unwrap()
    );
    let mut terminal = Command::new("script");
    terminal.args(["-qec", &serve, "/dev/null"]).env("EFFORTCAST_DATA_DIR", home.folder()).env_remove("DATABASE_URL");
    let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(terminal.stdout.take().unwrap()).lines().map(Result::unwrap);
    let link = lines.find(|line| line.contains("sign-in?link=")).unwrap();
    let browser = crate::browser::Browser::start();
    browser.open(link.trim());
    browser.sees("#result", "This project should take about");
    terminal.stdin.as_mut().unwrap().write_all(b"\x03").unwrap();
    assert!(terminal.wait().unwrap().success());
}

#[test]
fn a_bad_setting_is_named_and_its_secret_is_not() {
    for (variable, value) in [("EFFORTCAST_ADMIN_KEY", "s3cret"), ("DATABASE_URL", "mysql://me:s3cret@localhost/db")] {
        let home = Home::new();
        let output = home.command().args(["serve", "--listen", "127.0.0.1:0"]).env(variable, value).output().unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && complaint.contains(variable) && !complaint.contains("s3cret"),
            "{complaint}"
        );
    }
}
