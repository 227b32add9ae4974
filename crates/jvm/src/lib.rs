//! Compiles, stabilises, covers and mutates a Java test suite, with javac, JUnit, JaCoCo and PIT.
//!
//! ```no_run
//! use tiltyard_jvm::{Measurer, Settings, ClassUnderTest, Suite, Toolkit};
//!
//! let measurer = Measurer::open(Toolkit::obtain(None, || ())?, None, Settings::default())?;
//! let target = measurer.prepare(&ClassUnderTest::new("a.b.Stack", vec!["target/classes".into()]))?;
//! let measurement = measurer.measure(&target, &Suite::new("generated-tests"))?;
//! println!("{:?}", measurement.coverage);
//! # Ok::<(), tiltyard_jvm::Error>(())
//! ```

mod archive;
mod cache;
mod checkpoint;
mod compile;
mod cover;
mod describe;
mod embedded;
mod error;
mod fast;
mod faulty;
mod foreign;
mod jdk;
mod link;
mod load;
pub mod maven;
mod measurement;
mod measurer;
mod outline;
mod reference;
mod referred;
mod repeat;
mod run;
mod scratch;
mod service;
mod settings;
mod shelf;
mod stages;
mod stamp;
mod suite;
mod surroundings;
mod survey;
mod target;
mod test_dirs;
mod tokens;
mod toolkit;
mod trace;
mod trial;
mod unstable;

use tiltyard_files::digest;

pub use compile::CompilerOutput;
pub use cover::{CoverageRequest, CoverageResult};
pub use describe::{Annotations, ClassDeclaration, MethodDeclaration};
pub use embedded::EmbeddedJava;
pub use error::Error;
pub use foreign::{TestEnvironment, TestExecutor, TestOutcome};
pub use jdk::Jdk;
pub use measurement::{Isolation, Measurement, MutantResult};
pub use measurer::Measurer;
pub use referred::referred;

pub use suite::Suite;
pub use survey::{ClassSummary, declared_types};
pub use target::{ClassUnderTest, Mutant, Target};
pub use tiltyard_results::metrics::{
    BrokenTest, Compilation, Coverage, DroppedFile, Engine, MutantSample, Settings, Stability,
    TestCoverage, TestRecord, TestStatus, Verdict,
};
pub use tokens::JavaTokens;
pub use toolkit::Toolkit;
