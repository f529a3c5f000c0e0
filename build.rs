use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // `sqlx::migrate!` embeds these files, and cannot tell Cargo so itself.
    println!("cargo::rerun-if-changed=migrations");

    println!("cargo::rerun-if-changed=languages");
    let mut names = Vec::new();
    for entry in fs::read_dir("languages")? {
        names.push(entry?.file_name());
    }
    names.retain(|name| Path::new(name).extension().is_some_and(|extension| extension == "toml"));
    names.sort();
    // The list holds no absolute path, since Cargo may reuse it for a checkout in another folder.
    let list: String = names
        .iter()
        .map(|name| format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/languages/", {name:?})),"#))
        .collect();
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&folder).join("languages.rs"), format!("&[{list}]"))
}
