//! Landlock's rules for a tree. They need no privilege, and hold for all that the tree starts.

#![expect(unsafe_code, reason = "the crate hides the version, and may allocate")]

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::LazyLock;

use ::landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, make_bitflags,
};
use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{Mode, OFlags};

use crate::bubblewrap::Sandbox;
use crate::seccomp::SeccompChecks;
use crate::syscall::checked;
use crate::{Access, Containment, seccomp, system};

/// The newest rights that we know how to grant.
const KNOWN: ABI = ABI::V9;
const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{Execute | ReadFile | ReadDir});
const DEVICE: BitFlags<AccessFs> =
    make_bitflags!(AccessFs::{ReadFile | ReadDir | WriteFile | Truncate | IoctlDev});

type Grant = (Utf8PathBuf, BitFlags<AccessFs>);

/// The grants for the system's folders, which are the same for every tree.
static SYSTEM: LazyLock<Vec<Grant>> = LazyLock::new(|| {
    let closed = Vec::from_iter(system::closed());
    let folders = system::readable().iter();
    folders
        .flat_map(|dir| grants_except(dir, READ, &closed))
        .collect()
});

/// The ABI version of the kernel's Landlock.
#[derive(Clone, Copy)]
pub(crate) struct Version(libc::c_long);

impl Version {
    /// From Linux 6.12.
    pub(crate) fn covers_signals(self) -> bool {
        self.0 >= 6
    }

    /// Unix sockets that have a path are covered from Linux 7.1.
    pub(crate) fn covers_local_sockets(self) -> bool {
        self.0 >= 9
    }
}

pub(crate) fn version() -> Result<Version, &'static str> {
    const ASK_VERSION: u32 = 1;
    let no_rules = std::ptr::null::<u8>();
    // SAFETY: with this flag the kernel reads nothing.
    match unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, no_rules, 0, ASK_VERSION) } {
        version @ 1.. => Ok(Version(version)),
        _ => Err("this kernel has no Landlock, which needs Linux 5.13 and a place in `lsm=`"),
    }
}

/// The rule set, for [`restrict`]. Rights that the kernel does not know are left out.
pub(crate) fn rules(
    containment: &Containment,
    access: &Access,
    has_mounts: bool,
    seccomp: Option<SeccompChecks>,
    sandbox: Option<&Sandbox>,
) -> io::Result<OwnedFd> {
    let mut rules = Rules::new(containment, has_mounts, seccomp).map_err(io::Error::other)?;
    // With mounts, these two lists stay empty: mounts already hide paths and make them read-only.
    let mut hidden = Vec::new();
    let mut unwritable = Vec::new();
    if !has_mounts {
        hidden.extend(&access.hidden);
        unwritable.extend(access.hidden.iter().chain(&access.readable));
    }
    let closed = Vec::from_iter(system::closed().iter().chain(hidden.iter().copied()));
    for (path, rights) in &*SYSTEM {
        match *rights == READ {
            true => rules.grant_except(path, READ, &hidden)?,
            false => rules.grant(path, *rights)?,
        }
    }
    for path in &access.readable {
        let closed = if system::holds(path) {
            &closed
        } else {
            &hidden
        };
        rules.grant_except(path, READ | AccessFs::ResolveUnix, closed)?;
    }
    for path in &access.writable {
        rules.grant_except(path, AccessFs::from_all(KNOWN), &unwritable)?;
    }
    let granted = containment.devices.iter().map(|path| path.as_str());
    for device in system::DEVICES.into_iter().chain(granted) {
        rules.grant(device.into(), DEVICE)?;
    }
    for path in system::NAME_SERVICES {
        rules.grant(path.into(), AccessFs::ResolveUnix.into())?;
    }
    if seccomp.is_some_and(|checks| checks.attributes) {
        rules.grant(seccomp::ATTACH_DIR.into(), AccessFs::MakeSock.into())?;
    }
    // The sandbox has file systems of its own.
    if let Some(init) = sandbox.and_then(Sandbox::init) {
        let root = Utf8PathBuf::from(format!("/proc/{init}/root"));
        rules.grant(&root.join("proc"), READ)?;
        rules.grant(&root.join("dev"), DEVICE)?;
    }
    if let Some(overlay) = sandbox.and_then(|sandbox| sandbox.overlay.as_ref()) {
        rules.add(overlay, AccessFs::from_all(KNOWN))?;
    }
    Option::from(rules.set).ok_or_else(|| io::ErrorKind::Unsupported.into())
}

/// Puts the calling process under the rules. It does not allocate.
pub(crate) fn restrict(rules: &OwnedFd) -> io::Result<()> {
    // SAFETY: a system call without pointers.
    checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) } as i32)
}

struct Rules {
    set: RulesetCreated,
    /// The rights that Landlock denies unless a rule grants them.
    handled: BitFlags<AccessFs>,
}

impl Rules {
    fn new(
        containment: &Containment,
        has_mounts: bool,
        seccomp: Option<SeccompChecks>,
    ) -> Result<Self, RulesetError> {
        let mut handled = AccessFs::from_all(KNOWN);
        if seccomp.is_some_and(|checks| checks.local_sockets) {
            handled.remove(AccessFs::ResolveUnix);
        }
        let mut set = Ruleset::default().handle_access(handled)?;
        // The last resort: Landlock goes by port, so this shuts out the tree's own servers too.
        if !containment.network && !has_mounts && seccomp.is_none() {
            set = set.handle_access(AccessNet::ConnectTcp)?;
        }
        let set = set.scope(Scope::from_all(KNOWN))?.create()?;
        Ok(Self { set, handled })
    }

    fn grant_except(
        &mut self,
        path: &Utf8Path,
        rights: BitFlags<AccessFs>,
        closed: &[&Utf8PathBuf],
    ) -> io::Result<()> {
        for (path, rights) in grants_except(path, rights, closed) {
            self.grant(&path, rights)?;
        }
        Ok(())
    }

    /// A path that does not exist needs no rule.
    fn grant(&mut self, path: &Utf8Path, rights: BitFlags<AccessFs>) -> io::Result<()> {
        match rustix::fs::open(path.as_str(), OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Ok(file) => self.add(file, rights),
            Err(_) => Ok(()),
        }
    }

    fn add(&mut self, file: impl AsFd, rights: BitFlags<AccessFs>) -> io::Result<()> {
        let rights = rights & self.handled;
        if rights.is_empty() {
            return Ok(());
        }
        let added = (&mut self.set).add_rule(PathBeneath::new(file, rights));
        added.map(drop).map_err(io::Error::other)
    }
}

/// The grants that amount to `path` without what is `closed`. Landlock cannot take a right away
/// below a folder, so one with something closed in it can only be listed, and its other entries are
/// granted one by one.
fn grants_except(
    path: &Utf8Path,
    rights: BitFlags<AccessFs>,
    closed: &[&Utf8PathBuf],
) -> Vec<Grant> {
    let is_inside = |other: &&Utf8PathBuf| lies_in(other, path);
    let inside = Vec::from_iter(closed.iter().copied().filter(is_inside));
    if inside.is_empty() {
        return vec![(path.to_owned(), rights)];
    }
    let mut grants = vec![(path.to_owned(), AccessFs::ReadDir.into())];
    for entry in path.read_dir_utf8().into_iter().flatten().flatten() {
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        let is_closed = |other: &&Utf8PathBuf| other.as_str() == entry.path().as_str();
        if !is_link && !inside.iter().any(is_closed) {
            grants.extend(grants_except(entry.path(), rights, &inside));
        }
    }
    grants
}

/// For paths without links or `..`, which can be compared as text.
fn lies_in(path: &Utf8Path, folder: &Utf8Path) -> bool {
    let rest = path.as_str().strip_prefix(folder.as_str());
    rest.is_some_and(|rest| rest.starts_with('/') || folder == "/" && !rest.is_empty())
}
