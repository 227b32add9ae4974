//! Finds a [`Jdk`], fetches artifacts with [`maven`], and keeps what is fetched or built in the
//! [`cache`]. This crate is internal to Tiltyard, and may change in any release.

pub mod cache;
mod embedded;
mod error;
mod jdk;
pub mod maven;

pub use embedded::{EmbeddedJava, write_file};
pub use error::Error;
pub use jdk::Jdk;
