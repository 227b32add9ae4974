//! Embeds the Java sources, leaving out their tests and whatever Maven has built beside them.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("java");
    let mut list = String::from("&[\n");
    let tree = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
    for entry in tree.filter_entry(|entry| {
        let name = entry.file_name();
        !(entry.depth() <= 2 && name == "target" || entry.depth() == 3 && name == "test")
    }) {
        let entry = entry?;
        let path = entry.path();
        // Watching a module's whole folder would rebuild after every run of Maven.
        if entry.file_type().is_file() || entry.depth() == 3 {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        if entry.file_type().is_file() {
            writeln!(
                list,
                "({:?}, include_bytes!({path:?})),",
                path.strip_prefix(&root)?
            )?;
        }
    }
    std::fs::write(
        Path::new(&std::env::var("OUT_DIR")?).join("java.rs"),
        list + "]",
    )?;
    Ok(())
}
