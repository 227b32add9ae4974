//! Flags that several binaries take.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use clap::value_parser;
use tiltyard_contest::Error;
use tiltyard_contest::campaign::resolve::{read_benchmarks, tool_of_file};
use tiltyard_contest::steps::measure;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{Engine, MutantSample, Settings};
use tiltyard_results::layout::CAMPAIGN_FILE;
use tiltyard_subjects::Benchmarks;

use crate::console::with_progress;

const JUGE_LIST: &str = "/var/benchmarks/conf/benchmarks.list";

/// Where the benchmarks are listed.
#[derive(Debug, clap::Args)]
pub(crate) struct BenchmarkFlags {
    /// A benchmarks.list or a campaign file [default: ./tiltyard.toml, else /var/benchmarks/conf/benchmarks.list]
    #[arg(long, value_name = "FILE", env = "TILTYARD_BENCHMARKS")]
    benchmarks: Option<Utf8PathBuf>,

    /// Where the list's paths under /var/benchmarks are on this machine
    #[arg(long, value_name = "DIR")]
    benchmarks_root: Option<Utf8PathBuf>,
}

impl BenchmarkFlags {
    /// Reads the list. A campaign's subjects are fetched or built if need be.
    pub(crate) fn read(&self) -> Result<Benchmarks, Error> {
        let usual = [CAMPAIGN_FILE, JUGE_LIST]
            .map(Utf8Path::new)
            .into_iter()
            .find(|file| file.exists());
        let Some(file) = self.benchmarks.as_deref().or(usual) else {
            let problem =
                "no benchmarks are named; pass --benchmarks FILE, or set TILTYARD_BENCHMARKS";
            return Err(Error::Refused(problem.into()));
        };
        with_progress(|progress| read_benchmarks(file, self.benchmarks_root.as_deref(), progress))
    }
}

/// The JDK to use.
#[derive(Debug, clap::Args)]
pub(crate) struct JavaFlag {
    /// The JDK, version 8 or newer [default: JAVA_HOME, else the first on the PATH]
    #[arg(long, value_name = "HOME")]
    java: Option<Utf8PathBuf>,
}

impl JavaFlag {
    /// The JDK, if one was named.
    pub(crate) fn named(&self) -> anyhow::Result<Option<Jdk>> {
        Ok(self.java.as_deref().map(Jdk::at).transpose()?)
    }

    /// The JDK that was named, or the default.
    pub(crate) fn jdk(&self) -> Result<Jdk, Error> {
        Ok(Jdk::choose(self.java.as_deref())?)
    }
}

/// Whether tools and tests may run where nothing keeps them from the user's files.
#[derive(Debug, clap::Args)]
pub(crate) struct ConsentFlag {
    /// Run tools and tests even where nothing can stop them from changing your files
    #[arg(long, global = true, help_heading = "Containment")]
    uncontained: bool,
}

impl ConsentFlag {
    /// Makes it hold for the rest of this process.
    pub(crate) fn apply(&self) {
        if self.uncontained {
            tiltyard_supervisor::consent_to_run_uncontained();
        }
    }
}

/// How suites are measured.
#[derive(Debug, clap::Args)]
pub(crate) struct MeasureFlags {
    #[command(flatten)]
    java: JavaFlag,

    /// Suites measured side by side [default: one for each core, as the memory allows]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// How verdicts are reached
    #[arg(long, value_enum, default_value = "fast")]
    engine: EngineName,

    /// Find every test that kills each mutant, and write them to metrics/kills.csv
    #[arg(long, conflicts_with = "skip_mutation")]
    full_matrix: bool,

    /// Judge at most N mutants of each class, the same for every suite
    #[arg(long, value_name = "N", conflicts_with = "skip_mutation", value_parser = value_parser!(u32).range(1..))]
    mutant_sample: Option<u32>,

    /// Chooses the samples of mutants
    #[arg(long, value_name = "N", default_value_t = 1)]
    sample_seed: u32,

    /// Leave the mutants unmeasured
    #[arg(long)]
    skip_mutation: bool,

    /// Cover and mutate the classes nested in the class under test too
    #[arg(long)]
    nested: bool,

    /// Drop only the methods and imports that do not compile, and keep the rest of their files
    #[arg(long)]
    salvage: bool,

    /// PIT's operators or groups, such as MATH,NULL_RETURNS or STRONGER [default: those that PIT applies unasked]
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        conflicts_with = "skip_mutation"
    )]
    operators: Vec<String>,

    /// The heap of a JVM that runs tests
    #[arg(long, value_name = "MIB", default_value_t = Settings::default().heap_mib, value_parser = value_parser!(u32).range(32..))]
    heap: u32,

    /// A test that takes longer hangs, and is broken
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::default().test_limit.as_secs(), value_parser = value_parser!(u64).range(1..))]
    test_limit: u64,

    /// A mutant times out after this much processor time, plus three times what its tests took
    /// unmutated [default: that of the folder's finished runs, else 2]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..))]
    mutant_limit: Option<u64>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum EngineName {
    /// A fork of a warm JVM for every run and every mutant
    Fast,
    /// Like fast, without the tests that a mutant makes no difference to
    Selective,
    /// A fresh JVM for every run and every mutant
    Reference,
}

impl MeasureFlags {
    /// So many mutants, chosen by the seed.
    pub(crate) fn sample(&self, size: u32) -> MutantSample {
        MutantSample::new(size, self.sample_seed)
    }

    /// The options that they give.
    pub(crate) fn options(&self) -> anyhow::Result<measure::Options> {
        let mut options = measure::Options {
            jdk: self.java.named()?,
            jobs: self.jobs,
            find_tool: Some(tool_of_file),
            ..measure::Options::default()
        };
        options.settings.engine = match self.engine {
            EngineName::Fast => Engine::Fast,
            EngineName::Selective => Engine::Selective,
            EngineName::Reference => Engine::Reference,
        };
        options.settings.full_matrix = self.full_matrix;
        options.settings.mutant_sample = self.mutant_sample.map(|size| self.sample(size));
        options.settings.skip_mutation = self.skip_mutation;
        options.settings.nested = self.nested;
        options.settings.salvage = self.salvage;
        let operators = self.operators.iter().map(|name| name.trim().to_uppercase());
        options.settings.operators = Vec::from_iter(BTreeSet::from_iter(operators));
        options.settings.heap_mib = self.heap;
        options.settings.test_limit = Duration::from_secs(self.test_limit);
        if let Some(seconds) = self.mutant_limit {
            options.settings.mutant_limit = Duration::from_secs(seconds);
            options.names_mutant_limit = true;
        }
        Ok(options)
    }
}

/// The process's arguments, and whether the user gave `output` and did not leave it at its default.
pub(crate) fn parse_with_output<T: clap::Parser>() -> (T, bool) {
    let given = T::command().get_matches();
    let arguments = T::from_arg_matches(&given).unwrap_or_else(|error| error.exit());
    let is_named = given.value_source("output") != Some(clap::parser::ValueSource::DefaultValue);
    (arguments, is_named)
}
