//! The tables `[limits]`, for tools, and `[measure]`, for their tests.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::time::Duration;

use tiltyard_driver::Settings;
use tiltyard_jvm::{Engine, MutantSample};
use tiltyard_results::Late;

use super::table::Table;
use super::values::{MOST_SECONDS, number, one_of, size, switch, text};
use crate::Error;

pub(super) fn read_limits(mut table: Table<'_>) -> Result<Settings, Error> {
    let mut settings = Settings::from_env()?;
    let limits = &mut settings.limits;
    limits.memory_bytes = table.get("memory", size(16 << 20)).or(limits.memory_bytes);
    limits.disk_bytes = table.get("disk", size(64 << 10)).or(limits.disk_bytes);
    let processes = table.get("processes", number(4..=1 << 22));
    limits.processes = processes.or(limits.processes);
    limits.files = table.get("files", number(1..=1 << 32)).or(limits.files);
    let cores = table.get("cores", number(1..=1024));
    settings.cores = cores.and_then(NonZeroUsize::new).unwrap_or(settings.cores);
    let output = table.get("output", size(1000));
    settings.output_bytes = output.map_or(settings.output_bytes, |bytes| bytes as usize);
    settings.preparation_limit =
        seconds(&mut table, "preparation_limit").unwrap_or(settings.preparation_limit);
    let late = [("scale", Late::Scale), ("ignore", Late::Ignore)];
    settings.late = table.get("late", one_of(&late)).unwrap_or_default();
    table.finish();
    Ok(settings)
}

pub(super) fn read_measure(mut table: Table<'_>) -> tiltyard_jvm::Settings {
    let mut settings = tiltyard_jvm::Settings::default();
    let engines = [
        ("fast", Engine::Fast),
        ("selective", Engine::Selective),
        ("reference", Engine::Reference),
    ];
    settings.engine = table.get("engine", one_of(&engines)).unwrap_or_default();
    settings.full_matrix = table.get("full_matrix", switch).unwrap_or_default();
    settings.skip_mutation = table.get("skip_mutation", switch).unwrap_or_default();
    settings.nested = table.get("nested", switch).unwrap_or_default();
    settings.salvage = table.get("salvage", switch).unwrap_or_default();
    let operator = text("PIT's names in quotes", |name| !name.trim().is_empty());
    let operators = table.values("operators", operator);
    let operators = operators.iter().map(|name| name.trim().to_uppercase());
    settings.operators = Vec::from_iter(BTreeSet::from_iter(operators));
    let seed = table.get("sample_seed", number(0..=u32::MAX.into()));
    let sample = table.get("mutant_sample", number(1..=i32::MAX as u64));
    settings.mutant_sample = sample.map(|size| MutantSample::new(size, seed.unwrap_or(1)));
    if let Some(bytes) = table.get("heap", size(32 << 20)) {
        settings.heap_mib = (bytes >> 20).try_into().unwrap_or(u32::MAX);
    }
    settings.test_limit = seconds(&mut table, "test_limit").unwrap_or(settings.test_limit);
    settings.mutant_limit = seconds(&mut table, "mutant_limit").unwrap_or(settings.mutant_limit);
    for key in ["full_matrix", "operators", "mutant_sample"] {
        if let Some(line) = table.line_of(key).filter(|_| settings.skip_mutation) {
            let problem = format!("`{key}` cannot go with `skip_mutation`; keep one of them");
            table.report(line, problem);
        }
    }
    table.finish();
    settings
}

fn seconds(table: &mut Table<'_>, key: &'static str) -> Option<Duration> {
    let seconds = table.get(key, number(1..=MOST_SECONDS))?;
    Some(Duration::from_secs(seconds))
}
