//! Making sure that nothing is at work in a campaign's folder before its runs are changed.

use camino::Utf8Path;
use tiltyard_results::OutputLock;

use crate::{Error, Progress};

/// Fails if a cluster still has jobs for the locked folder `out`. A lock cannot tell, since it may
/// not reach the cluster's nodes.
pub type QueueCheck = fn(out: &Utf8Path, progress: Progress<'_>) -> Result<(), Error>;

/// Locks those of the `folders` in which a campaign has run, until the result is dropped.
pub(super) fn lock_campaigns(
    folders: impl IntoIterator<Item = impl AsRef<Utf8Path>>,
    check_queue: QueueCheck,
) -> Result<Vec<OutputLock>, Error> {
    let mut locks = Vec::new();
    for out in folders {
        if let Some(lock) = OutputLock::take_if_campaign(out.as_ref())? {
            check_queue(out.as_ref(), &|_| ())?;
            locks.push(lock);
        }
    }
    Ok(locks)
}
