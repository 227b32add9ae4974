//! Writing a first campaign file, with a sample of classes or with real faults.

mod candidates;
mod classes;
mod faults;
mod request;
mod text;
mod write;

pub use request::{NewCampaign, WantedFaults};
pub use write::{WrittenCampaign, init};
