//! A made-up subject for the benchmarks of large campaigns.

use std::fs;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8Path;
use tiltyard_jvm::Jdk;

/// Compiles a small class of each name into `dir/classes`.
pub(crate) fn compile(dir: &Utf8Path, names: &[String]) -> Result<()> {
    let source = names
        .iter()
        .map(|name| format!("class {name} {{ int f(int x) {{ return x + 1; }} }}\n"));
    fs::write(dir.join("All.java"), String::from_iter(source))?;
    fs::create_dir(dir.join("classes"))?;
    let javac = Jdk::choose(None)?
        .command("javac")
        .args(["-d", "classes", "All.java"]);
    javac.dir(dir).run(Duration::from_secs(300))?;
    Ok(())
}
