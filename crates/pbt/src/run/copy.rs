//! The copy of the workloads in which bugs are switched on and built.
//!
//! It has the shape of the experiment, because workloads reach for libraries beside them. It is
//! kept between runs, so that builds are incremental, and made afresh once the original changes.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use camino::Utf8Path;
use sha2::{Digest, Sha256};
use tiltyard_files::At;

use crate::Error;
use crate::mutation::is_cache;
use crate::plan::WORK;
use crate::{Plan, files};

/// Something to copy, by its path in the experiment.
struct Item {
    relative: PathBuf,
    about: fs::Metadata,
}

/// Brings the copy up to date. One that is there is kept only if it is `reusable`.
pub(super) fn prepare(plan: &Plan, reusable: bool) -> Result<(), Error> {
    let work = plan.experiment.join(WORK);
    let mut items = Vec::new();
    list(plan, "workloads".as_ref(), &mut items)?;
    // Whatever else the experiment has, such as scripts, is only linked.
    for entry in plan.experiment.read_dir().at(&plan.experiment)? {
        let relative = PathBuf::from(entry.at(&plan.experiment)?.file_name());
        let link = plan.copy.as_std_path().join(&relative);
        if [WORK, ".git", "workloads"]
            .iter()
            .all(|own| relative != Path::new(own))
        {
            fs::create_dir_all(&plan.copy).at(&plan.copy)?;
            if fs::symlink_metadata(&link).is_err() {
                symlink(Path::new("../..").join(&relative), link).at(&plan.copy)?;
            }
        }
    }
    let (stamp, fingerprint) = (work.join("copied"), fingerprint(plan, &items));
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
    for item in &items {
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        let named = plan.experiment.join(&*item.relative.to_string_lossy());
        transfer(plan, item).at(&named)?;
    }
    files::write(&stamp, fingerprint)
}

/// Links are followed only on the way to a workload that is to be changed.
fn list(plan: &Plan, top: &Path, items: &mut Vec<Item>) -> Result<(), Error> {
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
            list(plan, &relative, items)?;
        } else {
            items.push(Item { relative, about });
        }
    }
    Ok(())
}

fn fingerprint(plan: &Plan, items: &[Item]) -> String {
    let mut hash = Sha256::new_with_prefix(plan.copy.as_str());
    for Item { relative, about } in items {
        hash.update(relative.as_os_str().as_bytes());
        if !about.is_dir() {
            // The time of the last change of any kind, which no `touch` or `cp -p` can set back.
            hash.update(format!(
                "\0{} {} {}\0",
                about.len(),
                about.ctime(),
                about.ctime_nsec()
            ));
        }
    }
    format!("format 1 {:x}\n", hash.finalize())
}

fn transfer(plan: &Plan, Item { relative, about }: &Item) -> io::Result<()> {
    let within = |dir: &Utf8Path| dir.as_std_path().join(relative);
    let (from, to) = (within(&plan.experiment), within(&plan.copy));
    if about.is_dir() {
        fs::create_dir_all(to)
    } else if about.is_symlink() {
        // A link into the workloads must not lead a build back to the original.
        let Ok(target) = from.canonicalize() else {
            return symlink(from.read_link()?, to);
        };
        let mut copied = plan
            .sources
            .keys()
            .map(|used| used.as_str())
            .chain(["workloads"]);
        let twin = copied.find_map(|dir| {
            let below = target
                .strip_prefix(plan.experiment.join(dir).canonicalize().ok()?)
                .ok()?;
            Some(plan.copy.as_std_path().join(dir).join(below))
        });
        symlink(twin.unwrap_or(target), to)
    } else if about.is_file() {
        fs::copy(from, &to)?;
        fs::set_permissions(
            &to,
            fs::Permissions::from_mode(about.mode() & 0o777 | 0o600),
        )?;
        // What was built in the original stays older than the sources that are changed here.
        File::open(to)?.set_modified(about.modified()?)
    } else {
        Ok(())
    }
}
