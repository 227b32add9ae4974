//! A folder of results held as a campaign holds its own, for other experiments and for chores.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;

use super::SHED;
use super::presence::{LOCK, Presence};
use super::slurm::Queue;
use crate::{Error, Progress, Staging};

/// Until this is dropped, no other harness can have the folder.
pub struct Hold {
    dir: Utf8PathBuf,
    _presence: Presence,
}

impl Hold {
    /// Makes the folder if need be, and removes what killed harnesses left in it.
    pub fn take(out: &Utf8Path) -> Result<Self, Error> {
        fs::create_dir_all(out).at(out)?;
        let busy = "another Tiltyard is at work here; wait for it, or use another --out";
        let presence = Presence::take(out).map_err(|error| match error {
            Error::Input { .. } => Error::input(out, busy),
            other => other,
        })?;
        Staging::sweep(out)?;
        Ok(Self {
            dir: out.canonicalize_utf8().at(out)?,
            _presence: presence,
        })
    }

    /// The folder, without links in its path.
    pub fn dir(&self) -> &Utf8Path {
        &self.dir
    }

    /// Where built-in tools are installed.
    pub fn shed(&self) -> Utf8PathBuf {
        self.dir.join(SHED)
    }

    /// Sets aside whatever lies in the places of runs that are about to be made.
    pub fn make_room(&self, runs: &[Utf8PathBuf], progress: Progress<'_>) -> Result<(), Error> {
        crate::aside::make_room(runs, &self.dir, progress)
    }

    /// Moves what is to be made again, in its order, into a new folder that nothing reads.
    pub fn set_aside(&self, paths: &[Utf8PathBuf]) -> Result<Utf8PathBuf, Error> {
        crate::aside::set_aside(paths, &self.dir)
    }
}

/// Until this is dropped, no campaign runs in a folder whose runs are being changed.
pub(crate) struct Pause {
    _presence: Presence,
}

impl Pause {
    /// `None` if no campaign has ever run in `out`. One that is at work, here or on Slurm, is an error.
    pub(crate) fn take(out: &Utf8Path) -> Result<Option<Self>, Error> {
        if !out.join(LOCK).exists() {
            return Ok(None);
        }
        let presence = Presence::take(out)?;
        match Queue::read(out, false, &|_| ())?.tasks() {
            0 => Ok(Some(Self {
                _presence: presence,
            })),
            tasks => Err(Error::input(
                out,
                format!(
                    "Slurm has {tasks} task(s) of this campaign; wait for them, or end them with `tiltyard cancel`"
                ),
            )),
        }
    }
}
