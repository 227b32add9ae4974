//! Checking the system calls that no other layer covers.
//!
//! A filter cannot read a path or an address, so the kernel holds such a call until a thread of
//! ours, the monitor, has checked it. That stops a program that misbehaves by accident. One that
//! changes the arguments from another thread at that moment gets through.

mod attach;
mod calls;
mod files;
mod filter;
mod listener;
mod monitor;
mod signals;
mod sockets;
mod tree_state;

pub(crate) use self::attach::{ATTACH_DIR, AttachSockets};
pub(crate) use self::calls::{ARCHITECTURE, SeccompChecks};
pub(crate) use self::filter::Filter;
pub(crate) use self::monitor::{Monitor, prepare};
