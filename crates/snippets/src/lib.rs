//! Finds out which language features a test generator can handle, as SETTE does: it runs the tool
//! on snippets that each use one feature, and gives each run one of five [`Verdict`]s.
//!
//! ```no_run
//! use tiltyard_driver::Settings;
//! use tiltyard_snippets::{Plan, Summary, run};
//!
//! let mut plan = Plan::new("baseline", "out", Settings::from_env()?);
//! plan.options.filter = Some("B2.*".into());
//! run(&plan, &|_| ())?;
//! println!("{}", Summary::read(&["out".into()])?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod error;
mod finding;
mod measure;
mod options;
mod project;
mod run;
mod source;
mod summary;
mod table;
mod text;
mod values;
mod verdict;

pub use check::{Checked, check};
pub use error::{Error, Violation};
pub use options::Options;
pub use run::{Outcome, Plan, run};
pub use summary::Summary;
pub use verdict::Verdict;
