//! A tree's own mounts and network, where the user may make namespaces and has no bubblewrap.

#![expect(unsafe_code, reason = "these calls must be async-signal-safe")]

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::io;
use std::sync::atomic::{AtomicI32, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{CWD, FileType, Mode, OFlags};
use rustix::process::{Resource, Rlimit};

use crate::containment::Mount;
use crate::syscall::checked;

const OPEN_TREE_CLONE: i32 = 1;
const MOVE_MOUNT_F_EMPTY_PATH: u32 = 4;
const MOUNT_ATTR_RDONLY: u64 = 1;

/// All that [`Self::enter`] needs, since that may not allocate.
pub(crate) struct Namespaces {
    has_own_network: bool,
    /// Files in `/proc`, and what to write there to stay the same user and group.
    identity: [(&'static CStr, String); 3],
    steps: Vec<MountStep>,
}

struct MountStep {
    at: CString,
    /// The folders that must exist for the mount, outermost first.
    folders: Vec<CString>,
    action: MountAction,
}

enum MountAction {
    Bind {
        source: CString,
        is_writable: bool,
        /// The descriptor of the source's copy, once it is taken.
        tree: AtomicI32,
    },
    EmptyFolder,
    Link(CString),
    Nothing,
}

impl Namespaces {
    pub(crate) fn of(mounts: &BTreeMap<Utf8PathBuf, Mount>, network: bool) -> io::Result<Self> {
        let user = rustix::process::geteuid().as_raw();
        let group = rustix::process::getegid().as_raw();
        let steps = mounts.iter().map(|(at, mount)| MountStep::of(at, mount));
        Ok(Self {
            has_own_network: !network,
            identity: [
                (c"/proc/self/setgroups", "deny".into()),
                (c"/proc/self/uid_map", format!("{user} {user} 1")),
                (c"/proc/self/gid_map", format!("{group} {group} 1")),
            ],
            steps: steps.collect::<io::Result<_>>()?,
        })
    }

    /// Moves the calling process, which has one thread, into new namespaces.
    pub(crate) fn enter(&self) -> io::Result<()> {
        let always = libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::CLONE_NEWIPC;
        let network = i32::from(self.has_own_network) * libc::CLONE_NEWNET;
        // SAFETY: a system call without pointers.
        checked(unsafe { libc::unshare(always | network) })?;
        for (file, text) in &self.identity {
            let file = rustix::fs::open(*file, OFlags::WRONLY, Mode::empty())?;
            rustix::io::write(file, text.as_bytes())?;
        }
        if self.has_own_network {
            start_loopback()?;
        }
        // Every source is held open at once, because a mount may cover a later one.
        let files = rustix::process::getrlimit(Resource::Nofile);
        let current = files.maximum;
        rustix::process::setrlimit(Resource::Nofile, Rlimit { current, ..files })?;
        self.steps.iter().try_for_each(MountStep::open_source)?;
        make_read_only(libc::AT_FDCWD, c"/", libc::AT_RECURSIVE)?;
        self.steps.iter().try_for_each(MountStep::mount)?;
        // Last, since mount points are made in them. Left writable, they would be unmetered memory.
        for step in &self.steps {
            if let MountAction::EmptyFolder = step.action {
                make_read_only(libc::AT_FDCWD, &step.at, 0)?;
            }
        }
        Ok(rustix::process::setrlimit(Resource::Nofile, files)?)
    }
}

impl MountStep {
    fn of(at: &Utf8Path, mount: &Mount) -> io::Result<Self> {
        let text = |path: &Utf8Path| CString::new(path.as_str());
        let bind = |source: &Utf8Path, is_writable| {
            text(source).map(|source| MountAction::Bind {
                source,
                is_writable,
                tree: AtomicI32::new(-1),
            })
        };
        let is_folder = match mount {
            Mount::ReadOnly => at.is_dir(),
            Mount::Empty => !at.is_file(),
            other => !matches!(other, Mount::Link(_)),
        };
        let action = match mount {
            Mount::ReadOnly => bind(at, false)?,
            Mount::Writable(dir) | Mount::Private(dir) => bind(dir, true)?,
            Mount::Empty if is_folder => MountAction::EmptyFolder,
            Mount::Empty => bind("/dev/null".into(), false)?,
            Mount::Link(target) => MountAction::Link(text(target)?),
            Mount::Folder => MountAction::Nothing,
            Mount::Overlay { .. } => return Err(io::ErrorKind::Unsupported.into()),
        };
        let folders = at.ancestors().skip(usize::from(!is_folder)).map(text);
        let mut folders = folders.collect::<Result<Vec<_>, _>>()?;
        folders.reverse();
        Ok(Self {
            at: text(at)?,
            folders,
            action,
        })
    }

    fn open_source(&self) -> io::Result<()> {
        let MountAction::Bind {
            source,
            is_writable,
            tree,
        } = &self.action
        else {
            return Ok(());
        };
        let flags = OPEN_TREE_CLONE | libc::O_CLOEXEC | libc::AT_RECURSIVE;
        // SAFETY: the pointer is to a C string.
        let copy =
            unsafe { libc::syscall(libc::SYS_open_tree, libc::AT_FDCWD, source.as_ptr(), flags) };
        checked(copy as i32)?;
        tree.store(copy as i32, Ordering::Relaxed);
        match is_writable {
            true => Ok(()),
            false => make_read_only(copy as i32, c"", libc::AT_EMPTY_PATH | libc::AT_RECURSIVE),
        }
    }

    fn mount(&self) -> io::Result<()> {
        // Most are there already. If one cannot be made, the mount fails.
        for folder in &self.folders {
            let _ = rustix::fs::mkdir(folder.as_c_str(), Mode::RWXU);
        }
        let at = self.at.as_c_str();
        // SAFETY: the pointers are to C strings, or null where the kernel allows that.
        unsafe {
            match &self.action {
                MountAction::Bind { tree, .. } => {
                    let _ = rustix::fs::mknodat(CWD, at, FileType::RegularFile, Mode::RUSR, 0);
                    let tree = tree.load(Ordering::Relaxed);
                    let from = c"".as_ptr();
                    let to = at.as_ptr();
                    let call = libc::SYS_move_mount;
                    let flags = MOVE_MOUNT_F_EMPTY_PATH;
                    checked(libc::syscall(call, tree, from, libc::AT_FDCWD, to, flags) as i32)
                }
                MountAction::EmptyFolder => {
                    let kind = c"tmpfs".as_ptr();
                    checked(libc::mount(kind, at.as_ptr(), kind, 0, std::ptr::null()))
                }
                MountAction::Link(target) => {
                    // An earlier program of the same run may have left the link there.
                    let _ = rustix::fs::unlink(at);
                    Ok(rustix::fs::symlink(target.as_c_str(), at)?)
                }
                MountAction::Nothing => Ok(()),
            }
        }
    }
}

fn make_read_only(start: i32, path: &CStr, flags: i32) -> io::Result<()> {
    // What to set, what to clear, the propagation and a user namespace.
    let attributes = [MOUNT_ATTR_RDONLY, 0, 0, 0];
    let size = size_of_val(&attributes);
    let call = libc::SYS_mount_setattr;
    // SAFETY: the array has the layout of `mount_attr`, and its true size.
    let result =
        unsafe { libc::syscall(call, start, path.as_ptr(), flags, attributes.as_ptr(), size) };
    checked(result as i32)
}

fn start_loopback() -> io::Result<()> {
    // SAFETY: zeroes are a valid `ifreq`, and the pointer is to it. `exec` closes the socket.
    unsafe {
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0);
        checked(socket)?;
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        checked(libc::ioctl(socket, libc::SIOCSIFFLAGS as _, &request))
    }
}
