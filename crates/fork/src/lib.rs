//! The native library that forks a JVM with all its threads. Its source is `native/fork.rs`.
//!
//! This crate is internal to Tiltyard: its API may change in any release.

/// The shared library, for a JVM to load. It is empty on any processor but x86-64.
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libfork.so"));
