//! A real Slurm cluster on this machine, in namespaces of its own. The tests of
//! `tiltyard run --slurm` include this file.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use tiltyard_supervisor::{self as supervisor, Process};

const START: &str = include_str!("start.sh");
const SETTINGS: &str = include_str!("slurm.conf");
const DAEMONS: [&str; 3] = ["munged", "slurmctld", "slurmd"];
const HELPERS: [&str; 3] = ["ip", "nsenter", "unshare"];
const CLIENTS: [&str; 6] = ["sacct", "sbatch", "scancel", "scontrol", "sinfo", "squeue"];
const START_LIMIT: Duration = Duration::from_secs(60);

/// The nodes `n1` and `n2`, which have no network. The supervisor ends the daemons and all their
/// jobs, even if this process is killed.
pub(crate) struct Cluster {
    // Dropped before the folder that they write in.
    _daemons: Process,
    dir: Utf8TempDir,
}

impl Cluster {
    /// What this machine lacks for a cluster.
    pub(crate) fn missing_requirement() -> Option<String> {
        let mut programs = DAEMONS.into_iter().chain(CLIENTS).chain(HELPERS);
        if let Some(missing) = programs.find(|program| find(program).is_none()) {
            return Some(format!(
                "`{missing}`, from Debian's slurmctld, slurmd, slurm-client, munge and iproute2"
            ));
        }
        let trial = Command::new(find("unshare")?)
            .args(["--net", "--uts", "--mount", "true"])
            .output();
        (!trial.is_ok_and(|trial| trial.status.success()))
            .then(|| "the right to `unshare --net --uts --mount`, which root has".into())
    }

    /// `settings` are more lines for `slurm.conf`. The nodes see the `hidden` folders as empty.
    pub(crate) fn start(settings: &[String], hidden: &[Utf8PathBuf]) -> anyhow::Result<Self> {
        if let Some(missing) = Self::missing_requirement() {
            bail!("a cluster needs {missing}");
        }
        let dir = camino_tempfile::Builder::new()
            .prefix("tiltyard-slurm-")
            .tempdir()?;
        let root = dir.path();
        let text = SETTINGS.replace("@DIR@", root.as_str()) + &settings.join("\n") + "\n";
        fs::write(root.join("slurm.conf"), text)?;
        fs::create_dir(root.join("bin"))?;
        // Only the clients enter the cluster's network, so that Maven keeps the machine's.
        let nsenter = find("nsenter").context("there is no nsenter")?;
        for client in CLIENTS {
            let real = find(client).with_context(|| format!("there is no {client}"))?;
            let line = format!(
                "SLURM_CONF='{root}/slurm.conf' exec {nsenter} --net --uts --target \"$(cat '{root}/pid')\" {real}"
            );
            let wrapper = format!("#!/bin/sh\n{line} \"$@\"\n");
            tiltyard_files::write_program(&root.join("bin").join(client), &wrapper)?;
        }
        let mut daemons = supervisor::Command::new("unshare")
            .args(["--net", "--uts", "sh", "-ec", START, "cluster"])
            .args(hidden.iter().filter(|dir| dir.is_dir()))
            .env("PATH", search_path())
            .env("SLURM_CONF", root.join("slurm.conf"))
            .dir(root)
            .launch()?;
        let is_up = || {
            let states = Command::new(root.join("bin/sinfo"))
                .args(["--noheader", "--Node", "--partition=main", "--format=%t"])
                .output();
            states.is_ok_and(|states| states.stdout == b"idle\nidle\n")
        };
        let deadline = Instant::now() + START_LIMIT;
        while !(root.join("pid").exists() && is_up()) {
            let has_ended = daemons.await_end(Instant::now() + Duration::from_millis(50))?;
            if has_ended || Instant::now() > deadline || supervisor::interrupted() {
                let log = fs::read_to_string(root.join("log")).unwrap_or_default();
                bail!("the cluster did not start:\n{log}");
            }
        }
        Ok(Self {
            _daemons: daemons,
            dir,
        })
    }

    /// A `PATH` on which `sbatch` and the others are this cluster's.
    pub(crate) fn path(&self) -> String {
        let rest = std::env::var("PATH").unwrap_or_default();
        format!("{}/bin:{rest}", self.dir.path())
    }
}

fn search_path() -> String {
    std::env::var("PATH").unwrap_or_default() + ":/usr/sbin:/sbin"
}

/// A program on the `PATH`, but not a wrapper that belongs to another such cluster.
fn find(program: &str) -> Option<Utf8PathBuf> {
    let path = search_path();
    let dirs = path.split(':').map(Utf8Path::new);
    dirs.filter(|dir| !dir.with_file_name("slurm.conf").exists())
        .map(|dir| dir.join(program))
        .find(|file| file.is_absolute() && file.is_file())
}
