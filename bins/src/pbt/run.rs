//! `tiltyard pbt run`.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use bytesize::ByteSize;
use camino::Utf8PathBuf;

use tiltyard_pbt::{Options, Plan, Summary};

use crate::console::{note, say, with_progress};

#[derive(Debug, clap::Args)]
pub(super) struct RunArgs {
    /// A name in the experiment's tests/, the path of a test description, or a workload with an etna.toml
    test: String,

    /// The experiment's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    experiment: Utf8PathBuf,

    /// Append to this store [default: store.jsonl in the experiment's folder]
    #[arg(long, value_name = "FILE")]
    store: Option<Utf8PathBuf>,

    /// Set a variable, in the place of the entries' `params`; may be repeated
    #[arg(long, alias = "params", value_name = "NAME=VALUE", value_parser = name_and_value)]
    param: Vec<(String, String)>,

    /// Run only these strategies
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    strategy: Vec<String>,

    /// Trials for each task, in the place of the entries' `trials`
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    trials: Option<u32>,

    /// Seconds for each trial, in the place of the entries' `timeout`
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..=1_000_000_000))]
    timeout: Option<u32>,

    /// After a timeout, skip the other trials of that task
    #[arg(long)]
    short_circuit: bool,

    /// Make again the trials that are stored as aborted
    #[arg(long)]
    retry_aborted: bool,

    /// Trials side by side [default: 1]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// As many trials side by side as there are cores, unless --jobs says otherwise
    #[arg(long)]
    parallel: bool,

    /// Abort a trial that uses more memory than this, such as 4GiB
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,

    /// Pass a variable of yours on to trials; may be repeated
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,

    /// Let trials read a path; may be repeated
    #[arg(long, value_name = "PATH", value_parser = |path: &str| Utf8PathBuf::from(path).canonicalize_utf8())]
    mount: Vec<Utf8PathBuf>,

    /// Let trials reach the network
    #[arg(long)]
    network: bool,

    /// Check everything and print the commands that would run, but write nothing
    #[arg(long)]
    dry_run: bool,
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

impl RunArgs {
    pub(super) fn run(self) -> anyhow::Result<ExitCode> {
        let cores = std::thread::available_parallelism()
            .ok()
            .filter(|_| self.parallel);
        let options = Options {
            store: self.store,
            params: self.param.into_iter().collect(),
            strategies: self.strategy,
            trials: self.trials,
            timeout: self.timeout.map(f64::from),
            short_circuit: self.short_circuit,
            retry_aborted: self.retry_aborted,
            jobs: self.jobs.or(cores).unwrap_or(NonZeroUsize::MIN),
            memory_bytes: self.memory.map(|size| size.as_u64()),
            env: self.env,
            mounts: self.mount,
            network: self.network,
        };
        let plan = Plan::read(&self.experiment, &self.test, options)?;
        if self.dry_run {
            say(plan.commands()?);
            return Ok(ExitCode::SUCCESS);
        }
        let Summary {
            made,
            found,
            aborted,
            stored,
            unbuilt,
        } = with_progress(|progress| plan.run(progress))?;
        say(format_args!(
            "{}: {made} trial(s) made, of which {found} found a bug and {aborted} aborted; {stored} stored before",
            plan.store()
        ));
        if unbuilt > 0 {
            note(format_args!(
                "error: {unbuilt} entry(ies) could not be built; the same command tries them again"
            ));
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }
}
