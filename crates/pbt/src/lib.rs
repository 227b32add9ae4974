//! Runs and analyses experiments on property-based testing, by ETNA's protocols.
//!
//! A *workload* is a program with bugs that can be switched on ([`Mutations`]), *properties*, and
//! *strategies* that generate inputs. A *trial* is one strategy's attempt to falsify one property.
//! A [`Plan`] runs the trials that the experiment's store lacks, and [`analyse`] reads the store.
//!
//! This crate is internal to Tiltyard: its API may change in any release.
//!
//! ```
//! use tiltyard_pbt::{Options, Plan};
//!
//! # let folder = camino_tempfile::tempdir()?;
//! # let experiment = folder.path();
//! tiltyard_pbt::init(experiment)?;
//! let plan = Plan::read(experiment, "bst", Options::default())?;
//! assert!(plan.commands()?.contains("cargo build"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod analysis;
mod error;
mod files;
mod formats;
mod git;
mod init;
mod json;
mod manifest;
mod mutation;
mod plan;
mod run;
mod store;

pub use analysis::analyse;
pub use error::Error;
pub use formats::Format;
pub use init::init;
pub use mutation::{Mutations, Variant};
pub use plan::{Options, Plan, STORE};
pub use run::Summary;
