fn main() {
    // `sqlx::migrate!` embeds these files, and cannot tell Cargo so itself.
    println!("cargo::rerun-if-changed=migrations");
}
