//! Getting ready for a contest: what this machine lacks, files to start from, and trial runs of a
//! tool or a campaign. This crate is internal to Tiltyard, and may change in any release.

pub mod check_campaign;
pub mod check_tool;
pub mod demo;
pub mod doctor;
pub mod init_campaign;
pub mod init_tool;
