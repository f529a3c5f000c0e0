//! SQLite's room on its disk.

#![cfg(unix)]

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use serde_json::json;

use crate::harness::{ADMIN_KEY, App, Home, pluck};
use crate::histories::bids;

const ROWS: &str = "SELECT CAST(count(*) AS TEXT) FROM projects";

fn serve(home: &Arc<Home>, mut command: Command) -> App {
    command.env("EFFORTCAST_ADMIN_KEY", ADMIN_KEY).env("RUST_LOG", "off");
    App::spawn(home, command.args(["serve", "--listen", "127.0.0.1:0"]))
}

fn size(home: &Home) -> u64 {
    home.folder().join("effortcast.db").metadata().unwrap().len()
}

#[test]
fn a_deletion_shrinks_the_file_even_of_an_earlier_version() {
    let home = Home::on(None);
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/service/fixtures/format-1/effortcast.db");
    std::fs::copy(released, home.folder().join("effortcast.db")).unwrap();
    let app = App::start_in(&home);
    let (before, rows) = (size(&home), home.query(ROWS));
    app.upload("large", bids(40_000));
    assert!(size(&home) > 5 * before);
    app.delete("/datasets/large").expect(204);
    assert!(size(&home) < before + before / 10);
    assert_eq!(home.query(ROWS), rows);
}

#[test]
fn rows_that_a_deletion_left_when_it_was_killed_go_at_the_next_start() {
    let app = App::start_in(&Home::on(None));
    for (name, count) in [("first", 10), ("kept", 20), ("last", 30)] {
        app.upload(name, bids(count));
    }
    let home = app.home.clone();
    drop(app);
    home.query("DELETE FROM datasets WHERE name <> 'kept'");
    let _app = App::start_in(&home);
    assert_eq!(home.query(ROWS), ["20"]);
}

/// A limit on a file's size stands in for the disk's.
#[test]
fn a_quota_that_is_reached_is_a_clear_error_and_the_service_goes_on() {
    let home = Home::on(None);
    overfill(&serve(&home, home.command_under("trap '' XFSZ; ulimit -f 3000")));
}

#[test]
#[ignore = "not every system lets a user mount a disk; scripts/test-long runs it"]
fn a_full_disk_is_a_clear_error_and_the_service_goes_on() {
    overfill(&SmallDisk::of(8).serve());
}

fn overfill(app: &App) {
    app.learn("small", bids(30));
    app.post("/datasets?name=bids&target=effort", bids(100_000)).refused(507, "disk_full", "disk is full");
    app.get("/estimate?size=40").expect(200);
    assert_eq!(pluck(&app.get("/datasets").expect(200)["items"], "name"), json!(["small"]));
    app.learn("bids", bids(30));
}

/// The dataset is larger than the reserve.
#[test]
#[ignore = "not every system lets a user mount a disk; scripts/test-long runs it"]
fn a_full_disk_lets_the_service_restart_and_delete() {
    let disk = SmallDisk::of(64);
    for signal in ["TERM", "KILL"] {
        let mut app = disk.serve();
        app.learn("small", bids(30));
        app.upload("large", bids(60_000));
        app.signal(signal);
        app.process.wait().unwrap();
        disk.fill();

        let app = disk.serve();
        disk.fill();
        app.get("/estimate?size=40").expect(200);
        app.post("/datasets?name=more&target=effort", bids(1_000)).refused(507, "disk_full", "disk is full");
        app.delete("/datasets/large").expect(204);
        app.upload("more", bids(10_000));
        for name in ["small", "more"] {
            disk.fill();
            app.delete(&format!("/datasets/{name}?cascade=true")).expect(204);
        }
        std::fs::remove_file(disk.filler()).unwrap();
    }
}

#[test]
#[ignore = "not every system lets a user mount a disk; scripts/test-long runs it"]
fn the_reserve_never_grows_into_a_full_disk() {
    let disk = SmallDisk::of(48);
    disk.fill();
    let filler = std::fs::File::options().write(true).open(disk.filler()).unwrap();
    filler.set_len(filler.metadata().unwrap().len() - (6 << 20)).unwrap();
    for _ in 0..4 {
        disk.serve().get("/readyz").expect(200);
        assert!(disk.filler().with_file_name("effortcast.reserve").metadata().unwrap().len() <= 3 << 20);
    }
}

/// It is mounted on a home's folder, for those who enter the namespaces of its holder.
struct SmallDisk {
    home: Arc<Home>,
    holder: Child,
}

impl SmallDisk {
    fn of(megabytes: u32) -> Self {
        let (home, script) = (Home::on(None), format!(r#"mount -t tmpfs -o size={megabytes}m none "$0"; echo; cat"#));
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-ec", &script]).arg(home.folder());
        let mut holder = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        std::io::Read::read_exact(holder.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        Self { home, holder }
    }

    fn serve(&self) -> App {
        let mut command = Command::new("nsenter");
        command.args(["--user", "--mount", "--preserve-credentials", "--target", &self.holder.id().to_string()]);
        command.arg(env!("CARGO_BIN_EXE_effortcast")).env_remove("DATABASE_URL");
        command.env("EFFORTCAST_DATA_DIR", self.home.folder());
        serve(&self.home, command)
    }

    fn filler(&self) -> PathBuf {
        format!("/proc/{}/root{}/filler", self.holder.id(), self.home.folder().display()).into()
    }

    /// To the last byte, as another program might.
    fn fill(&self) {
        let mut filler = std::fs::File::options().create(true).append(true).open(self.filler()).unwrap();
        let full = std::io::copy(&mut std::io::repeat(0), &mut filler).unwrap_err();
        assert_eq!(full.kind(), std::io::ErrorKind::StorageFull);
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        self.holder.kill().unwrap();
        self.holder.wait().unwrap();
    }
}
