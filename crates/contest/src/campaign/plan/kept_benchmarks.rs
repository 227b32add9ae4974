//! Keeps a campaign's subjects and libraries in its folder, and finds them there again.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_files::digest::Digests;
use tiltyard_files::{self as files, At};
use tiltyard_jvm::indirect_entries;
use tiltyard_results::kept_inputs;
use tiltyard_results::layout::INPUTS;
use tiltyard_subjects::{Benchmark, Fault};

use crate::Error;
use crate::campaign::resolve::ResolvedCampaign;

const RECORD: &str = "benchmarks.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct KeptBenchmarks {
    format: u32,
    /// With their original paths.
    benchmarks: Vec<Benchmark>,
}

/// Of the sources only the files of the classes under test are kept. A faulty version is kept only
/// if the tests were written for it, and may not compile without it.
pub(super) fn keep(campaign: &ResolvedCampaign, out: &Utf8Path) -> Result<(), Error> {
    let mut benchmarks = Vec::from_iter(campaign.benchmarks.iter().map(|it| it.benchmark.clone()));
    let mut entries = BTreeSet::from_iter(campaign.libraries_of_tests().cloned());
    for benchmark in &benchmarks {
        entries.extend(benchmark.class_under_test().classpath);
        entries.extend(
            reproduced(benchmark)
                .into_iter()
                .flat_map(|it| it.classpath.clone()),
        );
        let outer = benchmark.class.split('$').next().unwrap_or_default();
        let file = format!("{}.java", outer.replace('.', "/"));
        let source = benchmark.src.join(&file);
        let copy = kept_inputs::place(out, &benchmark.src).join(&file);
        if std::fs::read(&copy).ok() != std::fs::read(&source).ok() {
            files::remove(&copy)?;
            files::copy(&source, &copy)?;
        }
    }
    // A folder around the campaign holds much that is not meant for others, such as its keys.
    let config = campaign.config.file.canonicalize_utf8().unwrap_or_default();
    let real_out = out.canonicalize_utf8().unwrap_or(out.into());
    let is_around = |entry: &Utf8PathBuf| {
        let real = entry.canonicalize_utf8().unwrap_or_default();
        real_out.starts_with(&real) || config.starts_with(&real)
    };
    let digests = Digests::default();
    for entry in entries.iter().filter(|entry| !is_around(entry)) {
        kept_inputs::keep(out, entry, &digests)?;
    }
    std::fs::create_dir_all(out.join(INPUTS)).at(out)?;
    // The runs of a benchmark stay when it is taken out of the campaign.
    let mut earlier = read_record(out)?.unwrap_or_default();
    earlier.retain(|old| benchmarks.iter().all(|it| it.id != old.id));
    benchmarks.extend(earlier);
    let record = KeptBenchmarks {
        format: FORMAT,
        benchmarks,
    };
    Ok(files::write_json(&out.join(INPUTS).join(RECORD), &record)?)
}

fn reproduced(benchmark: &Benchmark) -> Option<&Fault> {
    benchmark.fault.as_deref().filter(|it| it.shown().is_some())
}

fn read_record(out: &Utf8Path) -> Result<Option<Vec<Benchmark>>, Error> {
    let path = out.join(INPUTS).join(RECORD);
    let record: Option<KeptBenchmarks> = files::read_record(&path, FORMAT, "remove it")?;
    Ok(record.map(|it| it.benchmarks))
}

/// The benchmarks of the campaign in `out`, on its own copies, for measuring only. `None` if it has
/// not kept them all.
pub(crate) fn read(out: &Utf8Path) -> Result<Option<Vec<Benchmark>>, Error> {
    let Some(benchmarks) = read_record(out)? else {
        return Ok(None);
    };
    let find = |original: &Utf8PathBuf| {
        // A jar's manifest may name others beside it, which its copy does not have.
        let stands_alone = !original.exists() || indirect_entries([original]).is_empty();
        let copy =
            Some(kept_inputs::place(out, original)).filter(|copy| stands_alone && copy.exists());
        copy.or_else(|| original.exists().then(|| original.clone()))
    };
    let on_copies = |benchmark: Benchmark| {
        let classpath: Vec<_> = benchmark
            .class_under_test()
            .classpath
            .iter()
            .map(find)
            .collect::<Option<_>>()?;
        let mut fault = reproduced(&benchmark).cloned();
        if let Some(fault) = &mut fault {
            fault.classpath = fault.classpath.iter().map(find).collect::<Option<_>>()?;
        }
        Some(Benchmark {
            src: kept_inputs::place(out, &benchmark.src),
            bin: classpath.first()?.clone(),
            classpath,
            jar: None,
            fault: fault.map(Into::into),
            ..benchmark
        })
    };
    Ok(benchmarks.into_iter().map(on_copies).collect())
}
