//! Measurements in other tools' formats: JaCoCo's XML, PIT's XML and Stryker's JSON.

mod jacoco;
mod pit;
mod stryker;
mod write;
mod xml;

pub use write::{Format, Selection, write};
