//! Gets ready what the crate embeds: the Java sources, and the library that forks a JVM.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    list_java()?;
    compile_fork_library()
}

/// Cargo cannot yet make one crate's shared library a dependency of another, so this calls `rustc`.
fn compile_fork_library() -> Result<(), Box<dyn Error>> {
    const SOURCE: &str = "native/fork.rs";
    println!("cargo::rerun-if-changed={SOURCE}");
    let library = Path::new(&std::env::var("OUT_DIR")?).join("libfork.so");
    if std::env::var("CARGO_CFG_TARGET_ARCH")? != "x86_64" {
        return Ok(std::fs::write(library, "")?);
    }
    let mut rustc = Command::new(std::env::var("RUSTC")?);
    rustc
        .args([SOURCE, "--edition=2024", "--crate-type=cdylib"])
        .args(["-Cpanic=abort", "-Copt-level=2", "-Clto", "-Cstrip=symbols"])
        .args(["-Ctarget-feature=-crt-static", "--target"])
        .arg(std::env::var("TARGET")?)
        .args(std::env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .arg("-o")
        .arg(library);
    match rustc.status()?.success() {
        true => Ok(()),
        false => Err(format!("rustc could not compile {SOURCE}").into()),
    }
}

/// Leaves out their tests, and whatever Maven has built beside them.
fn list_java() -> Result<(), Box<dyn Error>> {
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
