//! The copy of the workloads in which bugs are switched on and built.
//!
//! It has the shape of the experiment, because workloads reach for libraries beside them. It is
//! kept between runs, so that builds are incremental, and made afresh once the original changes.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tiltyard_files::At;

use crate::mutation::is_cache;
use crate::plan::WORK;
use crate::{Error, Plan, files};

/// A file, folder or link to copy, by its path in the experiment.
struct OriginalFile {
    relative: PathBuf,
    about: fs::Metadata,
}

/// Brings the copy up to date. One that is there is kept only if it is `reusable`.
pub(super) fn prepare(plan: &Plan, reusable: bool) -> Result<(), Error> {
    let work = plan.experiment.join(WORK);
    let mut originals = Vec::new();
    list(plan, "workloads".as_ref(), &mut originals)?;
    // Whatever else the experiment has, such as scripts, is only linked.
    for entry in plan.experiment.read_dir().at(&plan.experiment)? {
        let relative = PathBuf::from(entry.at(&plan.experiment)?.file_name());
        let link = plan.copy.as_std_path().join(&relative);
        if !matches!(relative.to_str(), Some(WORK | ".git" | "workloads")) {
            fs::create_dir_all(&plan.copy).at(&plan.copy)?;
            if fs::symlink_metadata(&link).is_err() {
                symlink(Path::new("../..").join(&relative), link).at(&plan.copy)?;
            }
        }
    }
    let stamp = work.join("copied");
    let fingerprint = fingerprint(plan, &originals);
    let copy = plan.copy.join("workloads");
    if reusable && copy.exists() && fs::read_to_string(&stamp).is_ok_and(|kept| kept == fingerprint)
    {
        return Ok(());
    }
    files::write(&work.join(".gitignore"), "*\n")?;
    files::write(&stamp, "")?;
    if copy.exists() {
        fs::remove_dir_all(&copy).at(&copy)?;
    }
    for original in &originals {
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        let named = plan.experiment.join(&*original.relative.to_string_lossy());
        copy_one(plan, original).at(&named)?;
    }
    files::write(&stamp, fingerprint)
}

/// Links are followed only on the way to a workload that is to be changed.
fn list(plan: &Plan, top: &Path, originals: &mut Vec<OriginalFile>) -> Result<(), Error> {
    let root = plan.experiment.as_std_path();
    let wanted = |entry: &walkdir::DirEntry| {
        entry.file_name() != ".git" && !(entry.file_type().is_dir() && is_cache(entry.path()))
    };
    let walk = walkdir::WalkDir::new(root.join(top).join("")).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(wanted) {
        let entry = entry.at(&plan.experiment)?;
        let relative = entry.path().strip_prefix(root).unwrap_or(top).to_owned();
        let about = entry.metadata().at(&plan.experiment)?;
        if about.is_symlink() && plan.sources.keys().any(|used| used.starts_with(&relative)) {
            list(plan, &relative, originals)?;
        } else {
            originals.push(OriginalFile { relative, about });
        }
    }
    Ok(())
}

fn fingerprint(plan: &Plan, originals: &[OriginalFile]) -> String {
    let mut hash = Sha256::new_with_prefix(plan.copy.as_str());
    for OriginalFile { relative, about } in originals {
        hash.update(relative.as_os_str().as_bytes());
        if !about.is_dir() {
            // The time of the last change of any kind, which no `touch` or `cp -p` can set back.
            let changed = format!("{} {}", about.ctime(), about.ctime_nsec());
            hash.update(format!("\0{} {changed}\0", about.len()));
        }
    }
    format!("format 1 {:x}\n", hash.finalize())
}

fn copy_one(plan: &Plan, OriginalFile { relative, about }: &OriginalFile) -> io::Result<()> {
    let from = plan.experiment.as_std_path().join(relative);
    let to = plan.copy.as_std_path().join(relative);
    if about.is_dir() {
        fs::create_dir_all(to)
    } else if about.is_symlink() {
        // A link into the workloads must not lead a build back to the original.
        let Ok(target) = from.canonicalize() else {
            return symlink(from.read_link()?, to);
        };
        let used = plan.sources.keys().map(|used| used.as_str());
        let target_in_copy = used.chain(["workloads"]).find_map(|dir| {
            let original = plan.experiment.join(dir).canonicalize().ok()?;
            let below = target.strip_prefix(original).ok()?;
            Some(plan.copy.as_std_path().join(dir).join(below))
        });
        symlink(target_in_copy.unwrap_or(target), to)
    } else if about.is_file() {
        fs::copy(from, &to)?;
        let mode = about.mode() & 0o777 | 0o600;
        fs::set_permissions(&to, fs::Permissions::from_mode(mode))?;
        // What was built in the original stays older than the sources that are changed here.
        File::open(to)?.set_modified(about.modified()?)
    } else {
        Ok(())
    }
}
