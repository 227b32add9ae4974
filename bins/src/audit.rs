//! `tiltyard audit`, and what every audit prints.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use tiltyard_contest::campaign;
use tiltyard_contest::steps::measure::{Audit, Options};
use tiltyard_results::metrics::MutantSample;

use crate::console::{say, with_progress};
use crate::flags::JavaFlag;

/// The arguments of `audit`.
#[derive(clap::Args)]
pub(crate) struct AuditCampaign {
    /// A campaign's --out, wherever it now lies
    dir: Utf8PathBuf,

    /// How many verdicts of each run are judged again
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,

    /// Chooses them
    #[arg(long, value_name = "N", default_value_t = 1)]
    sample_seed: u32,

    /// The campaign file, for a tool that runs its own tests, or a local subject that the folder has no copy of
    #[arg(long, value_name = "FILE")]
    campaign: Option<Utf8PathBuf>,

    /// JVMs side by side [default: one for each core, as the memory allows]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,

    #[command(flatten)]
    java: JavaFlag,
}

impl AuditCampaign {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let options = Options {
            jdk: self.java.named()?,
            jobs: self.jobs,
            ..Options::default()
        };
        let sample = MutantSample::new(self.sample, self.sample_seed);
        let file = self.campaign.as_deref();
        let audit =
            with_progress(|progress| campaign::audit(&self.dir, file, options, sample, progress))?;
        Ok(print_audit(&audit, say))
    }
}

/// Prints the differences and the counts. Any difference makes the exit status 1.
pub(crate) fn print_audit(audit: &Audit, print: fn(String)) -> ExitCode {
    audit
        .disagreements
        .iter()
        .for_each(|difference| print(difference.to_string()));
    let Audit { verdicts, runs, .. } = audit;
    let differ = audit.disagreements.len();
    print(format!(
        "audit: {verdicts} verdicts of {runs} runs judged again, {differ} differ"
    ));
    match differ {
        0 => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
