//! Compiles the library that forks a JVM. Cargo cannot yet make one crate's shared library a
//! dependency of another, so this calls `rustc`.

use std::error::Error;
use std::path::Path;
use std::process::Command;

const SOURCE: &str = "native/fork.rs";

fn main() -> Result<(), Box<dyn Error>> {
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
