//! All that is built into the binary may be shipped under our own licence.

use std::process::Command;

use spdx::{Expression, ParseMode};

/// MPL-2.0 binds only changes to a crate's own files, and we make none.
const ALLOWED: [&str; 10] = [
    "MIT",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "ISC",
    "Zlib",
    "BSL-1.0",
    "Unicode-3.0",
    "CDLA-Permissive-2.0",
    "MPL-2.0",
];
/// Its manifest names only a file, which holds the MIT licence.
const MIT_BY_FILE: &str = "apalis-postgres v1.0.0|";

#[test]
fn every_dependency_has_a_licence_that_we_allow() {
    let tree = ["tree", "--frozen", "--edges", "normal,build", "--prefix", "none", "--format", "{p}|{l}|"];
    let tree = Command::new(env!("CARGO")).args(tree).current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(tree.status.success() && !tree.stdout.is_empty(), "{}", String::from_utf8_lossy(&tree.stderr));
    for line in String::from_utf8(tree.stdout).unwrap().lines() {
        let declared = if line.starts_with(MIT_BY_FILE) { "MIT" } else { line.split('|').nth(1).unwrap() };
        let licence = Expression::parse_mode(declared, ParseMode::LAX).expect(line);
        assert!(licence.evaluate(|term| term.license.id().is_some_and(|id| ALLOWED.contains(&id.name))), "{line}");
    }
}
