//! What results folders say beyond the transcript, read through `tiltyard-results`.
//!
//! A file that is absent or damaged costs the page some detail, and never the page itself.

mod campaign;
mod killing_tests;
mod mutants;
mod run;
mod source;
mod unreadable;

pub(crate) use self::campaign::CampaignRecords;
pub(crate) use self::killing_tests::KillingTests;
pub(crate) use self::mutants::Mutants;
pub(crate) use self::run::{ADDITIONS, RunRecords};
pub(crate) use self::source::SourceText;
pub(crate) use self::unreadable::Unreadable;
