//! `invocation.json`: how a campaign was last started, for the report to show.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, Error};

use crate::layout::INVOCATION;

const FORMAT: u32 = 1;

/// The command, and the campaign file that it ran.
#[derive(Serialize, Deserialize)]
pub struct Invocation {
    format: u32,
    /// The words that were typed.
    pub command: Vec<String>,
    /// The text of the campaign file.
    pub campaign: String,
    /// Whether the values of `env` are left out of both. Release 0.1.0 recorded them.
    #[serde(default)]
    pub hides_env: bool,
}

impl Invocation {
    /// Neither `command` nor `campaign` may hold a value of `env`.
    pub fn new(command: Vec<String>, campaign: String) -> Self {
        Self {
            format: FORMAT,
            command,
            campaign,
            hides_env: true,
        }
    }

    /// The record in the campaign's folder `out`, if it has one.
    pub fn read(out: &Utf8Path) -> Result<Option<Self>, Error> {
        files::read_record(&out.join(INVOCATION), FORMAT, "remove it")
    }

    /// Fails if `out` has a file of this name that Tiltyard did not write.
    pub fn refuse_foreign(out: &Utf8Path) -> Result<(), Error> {
        let is_ours = |_: &str| Self::read(out).is_ok();
        files::refuse_foreign(&out.join(INVOCATION), is_ours, "name another --out")
    }

    /// Writes it into `out`.
    pub fn write(&self, out: &Utf8Path) -> Result<(), Error> {
        files::write_json(&out.join(INVOCATION), self)
    }
}
