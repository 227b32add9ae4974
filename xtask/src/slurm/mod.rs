//! Runs a command beside a Slurm cluster that lasts as long as it does.

pub(crate) mod cluster;

use std::process::Command;

use anyhow::{Context, ensure};
use camino::Utf8PathBuf;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use self::cluster::Cluster;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// One more line for slurm.conf, such as MaxArraySize=11
    #[arg(long, value_name = "LINE")]
    set: Vec<String>,

    /// A folder that the nodes see as empty
    #[arg(long, value_name = "DIR")]
    hide: Vec<Utf8PathBuf>,

    /// It finds the cluster's sbatch, squeue and so on first on its PATH
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub(crate) fn run(Arguments { set, hide, command }: &Arguments) -> anyhow::Result<()> {
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, tiltyard_supervisor::interrupt_flag())?;
    }
    let hidden = hide.iter().map(camino::absolute_utf8);
    let cluster = Cluster::start(set, &hidden.collect::<Result<Vec<_>, _>>()?)?;
    let mut child = Command::new(&command[0])
        .args(&command[1..])
        .env("PATH", cluster.path())
        .spawn()
        .with_context(|| format!("cannot run {}", command[0]))?;
    let status = loop {
        if tiltyard_supervisor::interrupted() {
            child.kill()?;
        }
        if let Some(status) = child.try_wait()? {
            break status;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    };
    ensure!(status.success(), "{} ended with {status}", command[0]);
    Ok(())
}
