//! Compiles, stabilises, covers and mutates a Java test suite, with javac, JUnit, JaCoCo and PIT.
//!
//! This crate is internal to Tiltyard: its API may change in any release.
//!
//! [`Measurer`] is the entry point. It takes a suite through the stages in `stages.rs`, which
//! either engine carries out: `reference.rs` defines the results, and `fast/` reaches the same ones
//! sooner. Tests that are not JUnit's go through `external/`. The other half of the work is Java:
//! `java/services` compiles and instruments, and `java/runner` runs inside the tests' JVMs.
//!
//! ```no_run
//! use tiltyard_jvm::{ClassUnderTest, Measurer, Settings, Suite, Toolkit};
//!
//! let measurer = Measurer::open(Toolkit::obtain(None, || ())?, None, Settings::default())?;
//! let class = ClassUnderTest::new("a.b.Stack", vec!["target/classes".into()]);
//! let target = measurer.prepare(&class)?;
//! let measurement = measurer.measure(&target, &Suite::new("generated-tests"))?;
//! println!("{:?}", measurement.coverage);
//! # Ok::<(), tiltyard_jvm::Error>(())
//! ```

mod by_class;

mod checkpoint;
mod class_archive;
mod class_info;
mod class_path;
mod compile;
mod context;
mod cover;

mod error;
mod executor;
mod external;
mod fast;
mod faults;
mod flaky;
mod incompatible;

mod jvm_options;
mod jvm_process;
mod load;

mod measurement;
mod measurer;

mod probe_hits;
mod randomness;
mod reference;
mod repeat;
mod run;
mod salvage;
mod scratch;
mod service;
mod setup;
mod stages;
mod stamp;
mod suite;
mod suite_build;
mod suite_class_path;
mod target;
mod test_dirs;
mod test_method;

mod toolkit;
mod traces;
mod unstable;
mod version_copy;

use tiltyard_files::digest;

pub use class_info::{Annotations, ClassDeclaration, ClassSummary, MethodDeclaration};
pub use class_path::indirect_entries;

pub use cover::{CoverageRequest, CoverageResult, LinesRun};

pub use error::Error;
pub use executor::{TestEnvironment, TestExecutor, TestOutcome};

pub use measurement::{Isolation, Measurement, MutantResult};
pub use measurer::Measurer;

pub use suite::{KnownKill, Suite};
pub use suite_build::CompilerOutput;
pub use target::{ClassUnderTest, Mutant, Target};
pub use tiltyard_results::metrics::{
    BrokenTest, Compilation, Coverage, DroppedFile, Engine, MutantSample, Settings, Stability,
    TestCoverage, TestRecord, TestStatus, Verdict,
};

pub use toolkit::Toolkit;
