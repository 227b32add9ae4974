//! Audits a whole campaign, wherever its folder now lies.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::MutantSample;
use tiltyard_results::facts::SHA256;
use tiltyard_results::layout::CAMPAIGN_FILE;
use tiltyard_results::{Fingerprints, Generation, Invocation, Manifest, ResultsDir, RunDir};
use tiltyard_subjects::Benchmarks;

use super::config::Config;
use super::plan::{benchmark_facts, kept_benchmarks};
use super::resolve::{resolve_for_audit, tool_of_file};
use crate::steps::measure::{self, Audit, Options};
use crate::{Error, Progress};

/// Judges a sample of each measured run's verdicts again with the reference engine. The campaign
/// `file` is needed only for what the folder has no copy of and Maven cannot fetch.
pub fn audit(
    dir: &Utf8Path,
    file: Option<&Utf8Path>,
    mut options: Options,
    sample: MutantSample,
    progress: Progress<'_>,
) -> Result<Audit, Error> {
    let manifest = Manifest::require(dir)?;
    let dir = &dir.canonicalize_utf8().at(dir)?;
    let mut folders = Vec::new();
    let mut lacks_libraries = false;
    for results in ResultsDir::all_in(dir)? {
        let mut runs = results.runs()?;
        runs.retain(RunDir::is_measured);
        for run in &runs {
            let entries = Generation::read(&run.dir)?.map(|it| it.extra_classpath);
            lacks_libraries |= entries
                .iter()
                .flatten()
                .any(|it| !run.dir.join(it).exists());
        }
        folders.extend((!runs.is_empty()).then_some(results.dir));
    }
    if folders.is_empty() {
        return Err(Error::input(
            dir,
            "it has no measured run; go on with `tiltyard run`",
        ));
    }

    // Paths in the recorded text most likely start beside the folder, or in it as the demo's do.
    let usual = [dir.join(CAMPAIGN_FILE), dir.with_file_name(CAMPAIGN_FILE)];
    let usual = usual.iter().find(|it| it.exists()).unwrap_or(&usual[1]);
    let mut benchmarks = Benchmarks {
        file: file.unwrap_or(usual).into(),
        all: Vec::new(),
    };
    let mut kept = kept_benchmarks(dir)?;
    if kept.is_none() || lacks_libraries {
        let config = match (file, Invocation::read(dir)?) {
            (None, Some(recorded)) => Config::of_text(&recorded.campaign, usual)?,
            _ => Config::read(&benchmarks.file)?,
        };
        let found = find_again(&config, dir, &manifest, progress)?;
        options.stand_ins = found.libraries;
        kept.get_or_insert(found.benchmarks);
    }
    benchmarks.all = kept.unwrap_or_default();
    options.find_tool = Some(tool_of_file);

    let mut all = Audit::default();
    for folder in folders {
        all.add(measure::audit(
            &folder,
            &benchmarks,
            &options,
            sample,
            progress,
        )?);
    }
    Ok(all)
}

struct FoundAgain {
    benchmarks: Vec<tiltyard_subjects::Benchmark>,
    libraries: Vec<Utf8PathBuf>,
}

/// Fetches and builds the subjects and the tests' libraries, and checks the subjects' hashes.
fn find_again(
    config: &Config,
    dir: &Utf8Path,
    manifest: &Manifest,
    progress: Progress<'_>,
) -> Result<FoundAgain, Error> {
    let (resolved, libraries) = resolve_for_audit(config, progress)?;
    let mut prints = Fingerprints::without(&[&config.file, dir]);
    for benchmark in &resolved {
        let id = &benchmark.benchmark.id;
        let recorded = manifest
            .benchmarks
            .get(id)
            .and_then(|facts| facts.get(SHA256));
        if recorded.is_some() && recorded != benchmark_facts(benchmark, &mut prints)?.get(SHA256) {
            let problem =
                format!("the classes of {id} are not those that were measured; restore them");
            config.problems.add(benchmark.line, problem);
        }
    }
    if !config.problems.is_empty() {
        let problem = "the folder has no copy of these; name the campaign file where they are with --campaign";
        config.problems.add(None, problem);
    }
    config.problems.fail_if_any()?;
    Ok(FoundAgain {
        benchmarks: resolved.into_iter().map(|it| it.benchmark).collect(),
        libraries,
    })
}
