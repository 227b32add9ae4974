//! What an organiser should know before a budget is spent, and about each run.

use bytesize::ByteSize;
use camino::Utf8Path;
use tiltyard_driver::Settings;
use tiltyard_results::layout::{ERRORS, TESTS};
use tiltyard_results::{Ending, Generation};
use tiltyard_subjects::Benchmark;
use tiltyard_supervisor::{Containment, Limit, Limits};

use crate::{Event, Progress};

/// Load per core. A campaign that was stopped a moment ago leaves about 1.
const BUSY: f64 = 1.5;

/// Warns of limits that this machine cannot enforce, or cannot honour for `jobs` runs at once.
pub fn about_machine(settings: &Settings, jobs: usize, results: &Utf8Path, progress: Progress<'_>) {
    let warn = |text: String| progress(Event::Warning(&text));
    let containment = Containment::new(settings.layers, Limits::default());
    let enforcement = containment.network(settings.network).enforcement();
    let open = enforcement.not_enforced;
    if !open.is_empty() {
        let names = Vec::from_iter(open.iter().map(Limit::to_string));
        warn(format!(
            "not enforced: the limits on {}; `tiltyard doctor` says why",
            names.join(", ")
        ));
    }
    let limits = &settings.limits;
    for (limit, there, what, flag) in [
        (
            limits.memory_bytes,
            Some(memory_bytes()),
            "memory",
            "--memory",
        ),
        (limits.disk_bytes, free_disk(results), "free disk", "--disk"),
    ] {
        if let Some((limit, there)) = limit.zip(there)
            && limit.saturating_mul(jobs as u64) > there
        {
            let limit = ByteSize(limit);
            let there = ByteSize(there);
            warn(format!(
                "{jobs} run(s) at a time may use {limit} each, and the machine has {there} of {what}; lower {flag}"
            ));
        }
    }
}

/// The size of this machine's memory.
pub fn memory_bytes() -> u64 {
    let system = rustix::system::sysinfo();
    (system.totalram as u64).saturating_mul(system.mem_unit.into())
}

/// The free bytes on the disk that `path` is on.
pub fn free_disk(path: &Utf8Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path.as_str()).ok()?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Warns if other work is queueing for the cores, since reserving them keeps off only other Tiltyards.
pub fn about_load(progress: Progress<'_>) {
    let read = |file| std::fs::read_to_string(file).unwrap_or_default();
    // The load is the whole machine's, even in a container, and so are these.
    let cores = read("/proc/stat").matches("\ncpu").count();
    let loads = read("/proc/loadavg");
    let load = loads
        .split(' ')
        .next()
        .and_then(|it| it.parse::<f64>().ok());
    if let Some(load) = load.filter(|&load| cores > 0 && load > BUSY * cores as f64) {
        progress(Event::Warning(&format!(
            "the load of the last minute is {load:.1} on {cores} core(s); tools that compete with other work run late and lose points"
        )));
    }
}

/// Warns once of each thing that real adapters refuse, and that would be scored as their failure.
pub fn about_benchmarks<'a>(
    mut benchmarks: impl Iterator<Item = &'a Benchmark> + Clone,
    progress: Progress<'_>,
) {
    let odd_entry = benchmarks.clone().find_map(|benchmark| {
        let is_odd =
            |entry: &&camino::Utf8PathBuf| !entry.is_dir() && entry.extension() != Some("jar");
        let entry = benchmark.classpath.iter().find(is_odd)?;
        let id = &benchmark.id;
        Some(format!("{id}: {entry} is neither a folder nor a .jar"))
    });
    let nested = benchmarks.find(|benchmark| benchmark.class.contains('$'));
    let nested = nested.map(|benchmark| format!("{}: {} has a `$`", benchmark.id, benchmark.class));
    for oddity in odd_entry.into_iter().chain(nested) {
        progress(Event::Warning(&format!(
            "{oddity}, which most tools refuse"
        )));
    }
}

/// What is worth telling about the run in the folder `run`, if anything.
pub(crate) fn about_run(record: &Generation, run: &Utf8Path) -> Option<String> {
    let detail = record
        .detail
        .as_ref()
        .filter(|_| record.ending != Ending::Ok);
    let masked_test = record.masked.iter().find(|file| file.starts_with(TESTS));
    let refused = record.refused.first();
    let remarks = [
        detail.map(|detail| format!("{}: {detail}; see {run}/{ERRORS}", record.ending.name())),
        refused
            .map(|path| format!("it is not let read {path}; if it may, name that in its `mounts`")),
        masked_test.map(|file| format!("{file} held a secret, and is measured with that masked")),
        record.usage_problem.clone(),
    ];
    let remarks = Vec::from_iter(remarks.into_iter().flatten());
    (!remarks.is_empty()).then(|| remarks.join("\n"))
}
