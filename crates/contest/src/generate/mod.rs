//! The generation step: a tool meets every benchmark, once per run.

mod conversation;
mod harvest;
mod record;
mod view;

use std::fs;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_jvm::Jdk;

use self::conversation::Conversation;
pub(crate) use self::record::{Ending, Generation};
use self::view::View;
use crate::benchmarks::{Benchmark, Benchmarks, is_safe_id};
use crate::error::At;
use crate::progress::each;
use crate::results::{self, GENERATED, Results, Run};
use crate::staging::Staging;
use crate::{Error, Progress, Summary, files};

/// What to generate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plan {
    /// The folder that holds `runtool`, and gets the results folder.
    pub dir: Utf8PathBuf,
    /// The tool's name in the results.
    pub tool: String,
    /// The numbers of the runs.
    pub runs: RangeInclusive<u32>,
    /// Seconds per class. The tool is stopped at twice that.
    pub budget: u32,
    /// The longest that the tool may take to get ready.
    pub preparation_limit: Duration,
    /// From which, with the benchmark and the run's number, each run's seed is made.
    pub seed: u64,
    /// Runs side by side.
    pub jobs: NonZeroUsize,
}

impl Plan {
    /// The default of [`Plan::preparation_limit`], in seconds.
    pub const PREPARATION_SECONDS: u32 = 300;

    /// One run at a time, with seed 1.
    pub fn new(
        dir: impl Into<Utf8PathBuf>,
        tool: impl Into<String>,
        runs: RangeInclusive<u32>,
        budget: u32,
    ) -> Self {
        Self {
            dir: dir.into(),
            tool: tool.into(),
            runs,
            budget,
            preparation_limit: Duration::from_secs(Self::PREPARATION_SECONDS.into()),
            seed: 1,
            jobs: NonZeroUsize::MIN,
        }
    }

    /// The folder that the step fills.
    pub fn results(&self) -> Utf8PathBuf {
        Results::within(&self.dir, &self.tool, self.budget).dir
    }
}

/// Makes the runs that are not finished: run 1 of every benchmark, then run 2.
pub fn generate(
    plan: &Plan,
    benchmarks: &Benchmarks,
    jdk: &Jdk,
    progress: Progress<'_>,
) -> Result<Summary, Error> {
    if !is_safe_id(&plan.tool) {
        return Err(Error::ToolName(plan.tool.clone()));
    }
    let dir = plan.dir.canonicalize_utf8().at(&plan.dir)?;
    check_runtool(&dir)?;
    let results = Results::within(&dir, &plan.tool, plan.budget);
    let planned = plan
        .runs
        .clone()
        .flat_map(|number| benchmarks.iter().map(move |benchmark| (benchmark, number)));
    let (finished, open): (Vec<_>, Vec<_>) = planned
        .map(|(benchmark, number)| (benchmark, results.run(&benchmark.id, number)))
        .partition(|(_, run)| run.is_generated());
    benchmarks.iter().try_for_each(check_paths)?;
    fs::create_dir_all(&results.dir).at(&results.dir)?;
    Staging::sweep(&results.dir)?;

    let stage = format!("generating with {}", plan.tool);
    each(
        &stage,
        &open,
        plan.jobs,
        progress,
        |(_, run)| run.name(),
        |(benchmark, run)| {
            let record = make_run(plan, &dir, &results, benchmark, run, jdk)?;
            let surprise = record.detail.filter(|_| record.ending != Ending::Ok);
            Ok((
                (),
                surprise.map(|detail| {
                    format!(
                        "{}: {detail}; see {}/log_detailed.txt",
                        record.ending.name(),
                        run.dir
                    )
                }),
            ))
        },
    )?;
    Ok(Summary {
        finished: open.len(),
        skipped: finished.len(),
        unmeasured: 0,
    })
}

fn make_run(
    plan: &Plan,
    tool: &Utf8Path,
    results: &Results,
    benchmark: &Benchmark,
    run: &Run,
    jdk: &Jdk,
) -> Result<Generation, Error> {
    let staging = Staging::new(&results.dir)?;
    let view = View::of(tool, &staging)?;
    let seed = seed(plan.seed, &benchmark.id, run.number);
    let mut conversation = Conversation::start(&view, benchmark, jdk, seed, 1)?;
    let preparation = conversation.prepare(plan.preparation_limit)?;
    let generation = conversation.challenge(&benchmark.class, plan.budget)?;
    // A tool that has said READY must not add tests while it is being given time to exit.
    let tests = if conversation.is_sound() {
        view.take_tests(&staging)?
    } else {
        None
    };
    let account = conversation.end()?;

    let made = staging.dir("run")?;
    harvest::keep_files(&view, tests.as_deref(), &made)?;
    let record = Generation {
        format: record::FORMAT,
        class: benchmark.class.clone(),
        ending: account.ending,
        detail: account.detail,
        preparation_ms: preparation.as_millis() as i64,
        generation_ms: generation.as_millis() as i64,
        cpu_ms: account.cpu.map(|cpu| cpu.as_millis() as u64),
        peak_memory_bytes: account.peak_memory,
        seed,
        extra_classpath: harvest::keep_classpath(
            &view,
            &account.classpath,
            &made,
            Some(&results.dir),
        )?,
        java_home: jdk.home().to_owned(),
        node: results::node(),
    };
    files::write(&made.join("log.txt"), account.log)?;
    files::write(&made.join("log_detailed.txt"), account.errors)?;
    files::write_json(&made.join(record::FILE), &record)?;
    files::write(&made.join(GENERATED), "")?;
    staging.publish(&made, &run.dir, GENERATED)?;
    Ok(record)
}

/// Asks a tool, with no class to follow, what its tests need. The entries live as long as `staging`.
pub(crate) fn ask_classpath(
    tool: &Utf8Path,
    benchmark: &Benchmark,
    jdk: &Jdk,
    staging: &Staging,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let viewing = Staging::new(&staging.dir("views")?)?;
    let view = View::of(tool, &viewing)?;
    let mut conversation = Conversation::start(&view, benchmark, jdk, 0, 0)?;
    conversation.prepare(Duration::from_secs(Plan::PREPARATION_SECONDS.into()))?;
    let account = conversation.end()?;
    let refuse = |problem| {
        Error::input(
            tool.join("runtool"),
            format!("asked for its tests' class path, {problem}"),
        )
    };
    if account.ending != Ending::Ok {
        let said = account
            .errors
            .lines()
            .last()
            .map(|line| format!(" (it said: {line:.300})"));
        return Err(refuse(
            account.detail.unwrap_or_default() + &said.unwrap_or_default(),
        ));
    }
    // Measuring without one would blame the tool for tests that no longer compile.
    if let Some(gone) = account
        .classpath
        .iter()
        .find(|entry| harvest::resolve(&view, entry).is_empty())
    {
        return Err(refuse(format!(
            "it names {gone}, which does not exist; put it back"
        )));
    }
    let kept = staging.dir(&benchmark.id)?;
    let entries = harvest::keep_classpath(&view, &account.classpath, &kept, None)?;
    Ok(entries.into_iter().map(|entry| kept.join(entry)).collect())
}

pub(crate) fn check_runtool(dir: &Utf8Path) -> Result<(), Error> {
    let runtool = dir.join("runtool");
    match runtool.metadata() {
        Ok(about) if about.is_file() && about.permissions().mode() & 0o111 != 0 => Ok(()),
        Ok(about) if about.is_file() => Err(Error::input(
            runtool,
            "it is not executable; run `chmod +x` on it",
        )),
        _ => Err(Error::input(
            dir,
            "there is no `runtool` here; use a tool's folder, or make one with `tiltyard init tool`",
        )),
    }
}

/// Real adapters stop at a path that does not exist, and the fault would not be theirs.
fn check_paths(benchmark: &Benchmark) -> Result<(), Error> {
    match [&benchmark.src, &benchmark.bin]
        .into_iter()
        .chain(&benchmark.classpath)
        .find(|path| !path.exists())
    {
        Some(missing) => Err(Error::input(
            missing,
            format!(
                "benchmark {} needs it, and it does not exist; mend the list, or pass --benchmarks-root",
                benchmark.id
            ),
        )),
        None => Ok(()),
    }
}

/// The same for every tool, and small enough for a Java `int`.
fn seed(contest: u64, benchmark: &str, run: u32) -> u32 {
    let hash = Sha256::digest(format!("{contest} {benchmark} {run}"));
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1
}
