//! The smaller steps of JUGE's workflow, which work on results folders.

mod archive;
mod clean;
mod combine;
mod renumber;
mod single;

pub use self::archive::{archive, prepare_archive};
pub use self::clean::clean;
pub use self::combine::combine;
pub use self::renumber::renumber;
pub use self::single::Single;

use camino::Utf8Path;

use crate::Error;
use crate::Staging;
use crate::benchmarks::Benchmark;
use crate::generate::{Assembly, ask_classpath};

/// Gives a run what the tool in `tool` says its tests need, where no record says it.
fn ask(
    assembly: &mut Assembly,
    tool: &Utf8Path,
    benchmark: &Benchmark,
    jdk: &tiltyard_jvm::Jdk,
    work: &Utf8Path,
) -> Result<(), Error> {
    let asked = Staging::new(work)?;
    let entries = ask_classpath(tool, benchmark, jdk, &asked)?;
    for entry in entries {
        if entry.starts_with(asked.dir("")?) {
            assembly.keep(&entry)?;
        } else {
            assembly.refer_to(&[entry]);
        }
    }
    Ok(())
}
