//! Removing a folder after this process has been killed.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use camino::Utf8Path;

/// Its input ends when we do. It goes twice, since a program may be writing its last there.
const SCRIPT: &str =
    r#"read -r line; for pause in 0 1; do sleep $pause; chmod -R u+rwx "$0"; rm -rf "$0"; done"#;

/// A shell that removes a folder if this process ends before the value is dropped.
#[derive(Debug)]
pub struct Remover(Child);

impl Remover {
    /// Starts one for `dir`.
    pub fn of(dir: &Utf8Path) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, dir.as_str()]).process_group(0);
        shell.stdin(Stdio::piped());
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().map(Self)
    }
}

impl Drop for Remover {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
