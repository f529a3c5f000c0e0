use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // `sqlx::migrate!` embeds these files, and cannot tell Cargo so itself.
    println!("cargo::rerun-if-changed=migrations");

    println!("cargo::rerun-if-changed=languages");
    let mut files = Vec::new();
    for entry in fs::read_dir("languages")? {
        files.push(std::path::absolute(entry?.path())?);
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();
    let list: String = files.iter().map(|file| format!("include_str!({file:?}),")).collect();
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&folder).join("languages.rs"), format!("&[{list}]"))
}
