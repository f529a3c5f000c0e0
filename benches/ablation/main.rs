//! What the default method's stages are worth or, with `--left-out`, how far its scores rest on constants that were set
//! with the histories in view. `ablation.py` runs this, and gives it the splits of the histories on standard input.

mod constants;
mod splits;
mod stages;
#[allow(dead_code)]
#[path = "../../tests/simulation/worlds.rs"]
mod worlds;

use std::io::{read_to_string, stdin};

use anyhow::Result;
use indexmap::IndexMap;
use splits::{RawSplit, Scorecard};

fn main() -> Result<()> {
    let mut real = IndexMap::<String, Scorecard>::new();
    for raw in serde_json::from_str::<Vec<RawSplit>>(&read_to_string(stdin())?)? {
        let split = raw.read()?;
        real.entry(raw.scorecard).or_default().entry(raw.history).or_default().push(split);
    }
    if std::env::args().any(|argument| argument == "--left-out") {
        constants::print(&real)?
    } else {
        stages::print(&real)
    }
    Ok(())
}
