//! The driver of a folder with a `runtool`.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use camino::Utf8Path;
use tiltyard_jdk::Jdk;

use crate::{DrivenTool, Driver, Error, Job, Settings, Tool};

/// Speaks the runtool protocol with the `runtool` in the tool's folder.
#[derive(Debug, Clone, Copy)]
pub struct Runtool;

impl Runtool {
    /// The `runtool` in `dir`, named after that folder.
    pub fn tool(dir: &Utf8Path, jdk: &Jdk, settings: &Settings) -> Result<DrivenTool, Error> {
        check_runtool(dir)?;
        let mut tool = DrivenTool::new("", Arc::new(Self), dir, jdk, settings)?;
        tool.name = tool.dir.file_name().unwrap_or_default().into();
        Ok(tool)
    }
}

impl Driver for Runtool {
    fn installed(&self, tool: &Tool) -> Result<(), Error> {
        check_runtool(&tool.dir)
    }

    fn generate(&self, job: &mut Job<'_>) -> Result<(), Error> {
        job.converse(&[&["./runtool".to_owned()], &job.tool().args[..]].concat())
    }

    fn programs(&self) -> Vec<String> {
        vec!["./runtool".into()]
    }
}

/// Fails, with the fix, unless `dir` holds an executable `runtool`.
pub fn check_runtool(dir: &Utf8Path) -> Result<(), Error> {
    let runtool = dir.join("runtool");
    match runtool.metadata() {
        Ok(about) if about.is_file() && about.permissions().mode() & 0o111 != 0 => Ok(()),
        Ok(about) if about.is_file() => Err(Error::input(
            runtool,
            "it is not executable; run `chmod +x` on it",
        )),
        _ => Err(Error::input(
            dir,
            "there is no `runtool` here; use a tool's folder, or make one with `tiltyard init tool`",
        )),
    }
}
