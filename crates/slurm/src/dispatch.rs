//! Giving Slurm all the jobs of a draft, or none.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use camino::Utf8PathBuf;
use tiltyard_contest::campaign::config::Config;
use tiltyard_contest::{Error, Progress};
use tiltyard_files::{self as files, At};
use tiltyard_results::submission::{INCOMING, LOGS};

use crate::draft::{Draft, JobSummary, SubmitContext};
use crate::queue::SubmissionState;
use crate::refusal::{SubmitFailure, explain};
use crate::script::JobRequest;
use crate::{client, first_job};

/// The jobs of one call.
pub struct Submitted {
    /// In their order.
    pub jobs: Vec<JobSummary>,
    /// How many runs the cluster's limits leave to a later call.
    pub left: usize,
    /// The folder of the jobs' logs.
    pub logs: Utf8PathBuf,
    state: SubmissionState,
}

impl Submitted {
    /// The jobs of a draft, without ids if Slurm does not have them.
    pub(crate) fn dry(draft: Draft) -> Self {
        Self {
            jobs: draft.jobs,
            left: draft.left,
            logs: draft.submission.dir.join(LOGS),
            state: SubmissionState::unknown(draft.submission),
        }
    }

    /// Waits at most `patience` for the first job, which looks at the campaign from a node, and says
    /// whether that has ended. If it failed, the error says why, and no job is left.
    pub fn await_check(
        &mut self,
        patience: Duration,
        progress: Progress<'_>,
    ) -> Result<bool, Error> {
        match self.jobs[0].id {
            Some(id) => first_job::wait(&mut self.state, id, patience, progress),
            None => Ok(false),
        }
    }
}

/// Writes the submission's folder, and submits its jobs. A failure leaves neither.
pub(crate) fn send(
    mut draft: Draft,
    context: &SubmitContext<'_>,
) -> Result<Submitted, SubmitFailure> {
    // The folder gets its number only once it is complete.
    let numbered = draft.submission.dir.clone();
    let unnamed = numbered.with_file_name(format!("new-{}", draft.submission.plan.token));
    draft.submission.dir.clone_from(&unnamed);
    let prepared = write_and_test(&draft, context).and_then(|()| {
        // Renaming onto a folder that has files fails, on NFS too, so only one of two calls gets it.
        match fs::rename(&unnamed, &numbered) {
            Err(_) if numbered.exists() => {
                let problem =
                    "another `tiltyard run` has just submitted here; see `tiltyard status`";
                Err(Error::input(context.plan.out, problem).into())
            }
            renamed => Ok(renamed.at(&numbered)?),
        }
    });
    prepared.inspect_err(|_| drop(files::remove(&unnamed)))?;
    draft.submission.dir.clone_from(&numbered);

    let outcome = submit_all(&mut draft, context);
    let mut submitted = Submitted::dry(draft);
    let Err(failure) = outcome else {
        return Ok(submitted);
    };
    // The jobs are cancelled by name, since `sbatch` can fail after Slurm has taken one.
    let Err(cause) = submitted.state.cancel() else {
        fs::rename(&numbered, &unnamed).at(&numbered)?;
        files::remove(&unnamed)?;
        return Err(failure);
    };
    let first = match failure {
        SubmitFailure::Other(Error::Interrupted) => return Err(failure),
        SubmitFailure::Other(error) => error.to_string(),
        SubmitFailure::TooManyJobs(said) => said,
    };
    let problem =
        format!("{first}\njobs may be left; end them with `tiltyard cancel`, since {cause}");
    Err(Error::Refused(problem).into())
}

/// Writes the plan and the scripts, and asks Slurm whether it would take each kind of job.
fn write_and_test(draft: &Draft, context: &SubmitContext<'_>) -> Result<(), SubmitFailure> {
    let submission = &draft.submission;
    let config = &context.plan.campaign.config;
    for folder in [LOGS, INCOMING].map(|name| submission.dir.join(name)) {
        fs::create_dir_all(&folder).at(&folder)?;
    }
    submission.write(&config.text)?;
    let mut tested = HashSet::new();
    let jobs = submission.plan.jobs.iter().zip(&draft.requests);
    for ((job, request), summary) in jobs.zip(&draft.jobs) {
        let script = submission.script(job);
        files::write(&script, &summary.script)?;
        if tested.insert((&request.needs.label, &summary.asks)) {
            let answer = client::try_sbatch(&script, &withheld(config, request));
            answer.map_err(|error| explain(error, summary, request, context))?;
        }
    }
    Ok(())
}

/// Submits the jobs, which all wait for the first. That one is held until Slurm has taken them all.
fn submit_all(draft: &mut Draft, context: &SubmitContext<'_>) -> Result<(), SubmitFailure> {
    let submission = &draft.submission;
    let earlier = context.queue.ids();
    let mut ids = Vec::new();
    let jobs = submission.plan.jobs.iter().zip(&draft.requests);
    for ((job, request), summary) in jobs.zip(&mut draft.jobs) {
        let after = request.after.iter().map(|&index| ids[index]);
        let after = Vec::from_iter(after.chain(earlier.iter().copied()));
        let argument = match ids.first() {
            None => "--hold".into(),
            Some(check) if after.is_empty() => format!("--dependency=afterok:{check}"),
            // `afterany`, since a lost task must cost only its own runs.
            Some(check) => format!(
                "--dependency=afterok:{check},afterany:{}",
                client::joined(&after, ":")
            ),
        };
        let withheld = withheld(&context.plan.campaign.config, request);
        let answer = client::sbatch(&[argument], &submission.script(job), &withheld);
        let id = answer.map_err(|error| explain(error, summary, request, context))?;
        summary.id = Some(id);
        ids.push(id);
    }
    context.plan.commit(context.progress)?;
    client::scontrol(&["release", &ids[0].to_string()])?;
    Ok(submission.write_ids(ids)?)
}

/// The variables that a job must not get: other tools' secrets, and those that the file overrides.
fn withheld(config: &Config, request: &JobRequest) -> Vec<String> {
    let secrets = config.tools.iter().flat_map(|tool| &tool.settings.secrets);
    let others = secrets.filter(|name| !request.needs.secrets.contains(name));
    let overridden = [
        Some("SBATCH_PARTITION"),
        config.slurm.account.as_ref().map(|_| "SBATCH_ACCOUNT"),
        (request.needs.gpus > 0).then_some("SBATCH_GRES"),
    ];
    let options = config.slurm.options.iter().filter_map(|option| {
        let name = option.strip_prefix("--")?.split('=').next()?;
        Some(format!("SBATCH_{}", name.to_uppercase().replace('-', "_")))
    });
    let overridden = overridden.into_iter().flatten().map(String::from);
    others.cloned().chain(options).chain(overridden).collect()
}
