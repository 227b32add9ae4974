//! Compiles, stabilises, covers and mutates a Java test suite, with javac, JUnit, JaCoCo and PIT.
//!
//! ```no_run
//! use tiltyard_jvm::{Lab, Settings, Subject, Suite, Toolkit};
//!
//! let lab = Lab::open(Toolkit::obtain(None, || ())?, None, Settings::default())?;
//! let target = lab.prepare(&Subject::new("a.b.Stack", vec!["target/classes".into()]))?;
//! let measurement = lab.measure(&target, &Suite::new("generated-tests"))?;
//! println!("{:?}", measurement.coverage);
//! # Ok::<(), tiltyard_jvm::Error>(())
//! ```

mod archive;
mod cache;
mod checkpoint;
mod compile;
mod cover;
mod describe;
mod error;
mod fast;
mod faulty;
mod foreign;
mod jdk;
mod lab;
mod link;
mod load;
pub mod maven;
mod measurement;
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

pub use compile::Compiled;
pub use cover::{Covered, Watch};
pub use describe::{Annotations, Declaration, Method};
pub use error::Error;
pub use foreign::{Build, Executed, Executor};
pub use jdk::Jdk;
pub use lab::Lab;
pub use measurement::{
    Broken, Compilation, Coverage, Dropped, Isolation, Judgement, Measurement, Stability, Standing,
    TestRecord, Verdict,
};
pub use referred::referred;
pub use settings::{Engine, Sample, Settings};
pub use suite::Suite;
pub use survey::{Class, declared_types};
pub use target::{Mutant, Subject, Target};
pub use tokens::Tokens;
pub use toolkit::Toolkit;
pub use trace::Trace;
