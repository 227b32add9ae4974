//! Real faults: both versions of a subject from its history, and the proof that they differ.

mod builder;
pub mod defects4j;
mod fix;
mod git;
mod javac;
mod layout;
mod proof;
mod recent;
mod trees;
mod version;

pub use builder::FaultBuilder;
pub use fix::{BuiltFix, Fix, Revision};
pub use git::{Commit, Repository};
pub use proof::{Claim, Proof, is_trigger};
pub use recent::{MOST_CLASSES, RecentFixes};
