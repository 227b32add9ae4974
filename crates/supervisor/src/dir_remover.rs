//! Removing a folder after this process has been killed.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use camino::Utf8Path;

/// `read` returns when this process dies. The folder is removed twice, since a program that is
/// being killed may still write in it.
const SCRIPT: &str =
    r#"read -r line; for pause in 0 1; do sleep $pause; chmod -R u+rwx "$0"; rm -rf "$0"; done"#;

/// A shell that removes a folder if this process ends before the value is dropped.
#[derive(Debug)]
pub struct DirRemover(Child);

impl DirRemover {
    /// Starts the shell for `dir`.
    pub fn of(dir: &Utf8Path) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, dir.as_str()]).process_group(0);
        shell.stdin(Stdio::piped());
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().map(Self)
    }
}

impl Drop for DirRemover {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
