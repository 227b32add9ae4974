//! Runs and times the Tiltyard binaries that lie beside this program.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::files::cache_dir;
use crate::synthetic;

pub(crate) struct Timing {
    pub(crate) wall: Duration,
    /// Of the binary and all that it has waited for.
    pub(crate) cpu: Duration,
    /// Of the binary's own process.
    pub(crate) peak_mib: u64,
    /// Standard output and standard error.
    pub(crate) output: String,
}

pub(crate) fn path(binary: &str) -> anyhow::Result<Utf8PathBuf> {
    let path = Utf8PathBuf::try_from(std::env::current_exe()?)?.with_file_name(binary);
    ensure!(path.exists(), "there is no {path}; run `cargo build` first");
    Ok(path)
}

/// A binary and its arguments, separated by blanks, to be run in `dir` with the tasks' own cache.
pub(crate) fn command(dir: &Utf8Path, line: &str) -> anyhow::Result<Command> {
    let mut words = line.split_whitespace();
    let mut command = Command::new(path(words.next().unwrap_or_default())?);
    command.args(words).current_dir(dir);
    command.env("XDG_CACHE_HOME", cache_dir("cache"));
    Ok(command)
}

/// Runs a command that must succeed.
pub(crate) fn time(command: &mut Command) -> anyhow::Result<Timing> {
    let log = camino_tempfile::NamedUtf8TempFile::new()?;
    let out = File::create(log.path())?;
    let cpu_before = cpu_of_children()?;
    let start = Instant::now();
    let mut child = command.stdout(out.try_clone()?).stderr(out).spawn()?;
    let mut peak_kib = 0;
    let status = loop {
        peak_kib = peak_memory_kib(child.id()).unwrap_or(peak_kib);
        match child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(2)),
        }
    };
    let wall = start.elapsed();
    let output = fs::read_to_string(log.path())?;
    ensure!(status.success(), "{command:?}: {status}\n{output}");
    Ok(Timing {
        wall,
        cpu: cpu_of_children()? - cpu_before,
        peak_mib: peak_kib / 1024,
        output,
    })
}

/// Has Tiltyard build its Java part, which is not to be timed, and empties its cache of classes.
pub(crate) fn start_cold() -> anyhow::Result<()> {
    let dir = camino_tempfile::tempdir()?;
    let smallest = synthetic::Campaign {
        tools: 1,
        classes: 1,
        runs: 1,
    };
    smallest.write(dir.path(), "true")?;
    time(&mut command(
        dir.path(),
        "tiltyard run --out out --oversubscribe",
    )?)?;
    Ok(tiltyard_files::remove(&cache_dir(
        "cache/tiltyard/classes",
    ))?)
}

fn peak_memory_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let (_, rest) = status.split_once("VmHWM:")?;
    rest.split_whitespace().next()?.parse().ok()
}

/// `cutime` and `cstime` of proc_pid_stat(5).
fn cpu_of_children() -> anyhow::Result<Duration> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let (_, fields) = stat.rsplit_once(") ").context("/proc/self/stat is empty")?;
    let ticks = fields.split(' ').skip(13).take(2).map(str::parse::<u64>);
    let ticks = ticks.sum::<Result<u64, _>>()?;
    Ok(Duration::from_secs(ticks) / rustix::param::clock_ticks_per_second() as u32)
}
