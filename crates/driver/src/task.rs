//! What a run is asked to do.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_subjects::{Benchmark, Fault};
use tiltyard_supervisor::Cores;

/// A class under test. All paths are absolute.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Subject {
    /// Its binary name, such as `com.example.Stack`.
    pub class: String,
    /// The folder of the sources.
    pub src: Utf8PathBuf,
    /// The folder of the compiled classes.
    pub bin: Utf8PathBuf,
    /// `bin`, and then all that it needs.
    pub classpath: Vec<Utf8PathBuf>,
    /// What no tool may read: the other version of a real fault, and the developers' tests.
    pub hidden: Vec<Utf8PathBuf>,
    /// The description of a bug that this version has, if the tests are to reproduce one.
    pub description: Option<String>,
    /// The time zone in which its tests run, if that is not UTC.
    pub time_zone: Option<String>,
    /// The sources of the version whose coverage is measured.
    pub(crate) measured_src: Utf8PathBuf,
}

impl Subject {
    /// A class of the folder `bin`, which need not be among the `libraries`.
    pub fn new(class: &str, src: &Utf8Path, bin: &Utf8Path, libraries: &[Utf8PathBuf]) -> Self {
        let others = libraries.iter().filter(|entry| *entry != bin).cloned();
        Self {
            class: class.into(),
            src: src.into(),
            bin: bin.into(),
            classpath: [bin.into()].into_iter().chain(others).collect(),
            hidden: Vec::new(),
            description: None,
            time_zone: None,
            measured_src: src.into(),
        }
    }

    /// A benchmark as a tool gets it.
    #[doc(hidden)]
    pub fn of(benchmark: &Benchmark) -> Self {
        let fixed = Self::as_measured(benchmark);
        let fault = benchmark.fault.as_deref();
        let Some((fault, shown)) = fault.zip(fault.and_then(Fault::shown)) else {
            return fixed;
        };
        let libraries = &fault.classpath[1..];
        let mut faulty = Self::new(&fixed.class, &shown.src, &shown.bin, libraries);
        faulty.hidden = [fixed.hidden, fixed.classpath].concat();
        faulty
            .hidden
            .extend(benchmark.jar.iter().chain([&fixed.src]).cloned());
        faulty.description = Some(fault.description.clone());
        faulty.time_zone = fixed.time_zone;
        faulty.measured_src = fixed.src;
        faulty
    }

    /// A benchmark as its tests meet it, which is the fixed version whatever the tool saw.
    #[doc(hidden)]
    pub fn as_measured(benchmark: &Benchmark) -> Self {
        let Benchmark {
            class, src, bin, ..
        } = benchmark;
        let mut subject = Self::new(class, src, bin, &benchmark.classpath);
        subject.time_zone.clone_from(&benchmark.time_zone);
        subject.hidden.extend(benchmark.developer_tests.clone());
        if let Some(fault) = &benchmark.fault {
            let folders = fault.whole.iter().flat_map(|it| [&it.src, &it.bin]);
            let paths = fault.classpath.iter().chain(&fault.hidden).chain(folders);
            subject.hidden.extend(paths.cloned());
        }
        subject
    }

    /// Those of [`Self::hidden`] that exist and are no part of the subject, without links.
    pub(crate) fn real_hidden(&self) -> Vec<Utf8PathBuf> {
        let real = |path: &Utf8PathBuf| path.canonicalize_utf8().ok();
        let own = Vec::from_iter(self.classpath.iter().chain([&self.src]).filter_map(real));
        let hidden = self.hidden.iter().filter_map(real);
        hidden.filter(|path| !own.contains(path)).collect()
    }

    /// Those of `paths` that are not hidden. Naming a hidden file, or linking to it, must not open it.
    pub(crate) fn without_hidden(&self, paths: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
        let hidden = self.real_hidden();
        let is_hidden = |path: &&Utf8PathBuf| {
            let real = || path.canonicalize_utf8().unwrap_or_default();
            hidden.iter().any(|dir| real().starts_with(dir))
        };
        Vec::from_iter(paths.iter().filter(|path| !is_hidden(path)).cloned())
    }
}

/// One run to make.
#[derive(Debug, Clone)]
pub struct Task {
    /// What it tests.
    pub subject: Subject,
    /// The run's folder, which appears by one rename. Its parent must exist.
    pub run: Utf8PathBuf,
    /// Seconds for the class.
    pub budget: u32,
    /// The tool's `TILTYARD_SEED`.
    pub seed: u32,
    /// The tests that a dynamic tool starts from.
    pub given: Option<GivenTests>,
    /// A folder from [`crate::write_mutants`], for a tool that sees the mutants.
    pub mutants: Option<Utf8PathBuf>,
    /// A folder of the subject's native libraries, of which the tool gets a copy.
    pub natives: Option<Utf8PathBuf>,
}

impl Task {
    /// A run of a static tool.
    pub fn new(subject: Subject, run: impl Into<Utf8PathBuf>, budget: u32, seed: u32) -> Self {
        Self {
            subject,
            budget,
            run: run.into(),
            seed,
            given: None,
            mutants: None,
            natives: None,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.run.file_name().unwrap_or("run")
    }
}

/// A finished run whose tests are given to a dynamic tool.
#[derive(Debug, Clone)]
pub struct GivenTests {
    /// Whose they are.
    pub from: String,
    /// The run's folder.
    pub run: Utf8PathBuf,
}

/// What a [`crate::RunScheduler`] gives a run, for as long as it lasts.
pub struct RunResources {
    /// Its cores.
    pub cores: Cores,
    /// Its GPUs, by CUDA's names.
    pub gpus: Vec<String>,
}
