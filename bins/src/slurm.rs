//! `tiltyard run --slurm`, the jobs that it submits, and `tiltyard cancel`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use clap::Parser;
use tiltyard_results::outputs;
use tiltyard_slurm::{
    self as slurm, JobArguments, JobSummary, ScoringInput, SubmitOutcome, Submitted,
};

use crate::campaign::{Run, finish, score_and_report};
use crate::console::{note, say, with_progress};

/// For the first job, which takes seconds once it has a node.
const FIRST_JOB_WAIT: Duration = Duration::from_secs(20);

/// The arguments that a job's script gives.
#[derive(Debug, clap::Args)]
pub(crate) struct Job {
    /// The submission's folder
    dir: Utf8PathBuf,
    /// The submission's token
    token: String,
    /// The job's name
    name: String,
    /// Its place in its array
    task: usize,
}

/// The command that submitted a campaign, which has the flags for scoring it.
#[derive(Parser)]
enum RecordedCommand {
    Run(Run),
}

impl Job {
    /// Does the task.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let arguments = JobArguments {
            dir: self.dir,
            token: self.token,
            job: self.name,
            task: self.task,
        };
        let scored = with_progress(|progress| slurm::work(&arguments, progress, score))?;
        Ok(scored.unwrap_or(ExitCode::SUCCESS))
    }
}

/// Submits a campaign, and prints its jobs.
pub(crate) fn submit(run: &Run) -> anyhow::Result<ExitCode> {
    let options = run.options()?;
    let file = &run.campaign.file;
    let out = &run.out;
    outputs::check_campaign(out)?;
    let program = std::env::current_exe().context("cannot find this program's own path")?;
    let program = Utf8PathBuf::try_from(program)?;
    match with_progress(|progress| {
        slurm::submit(file, out, &options, &program, run.dry_run, progress)
    })? {
        SubmitOutcome::Finished(outcome) => return finish(&outcome, out, &run.scoring),
        SubmitOutcome::Queued(0) => say("nothing to submit: every run is finished"),
        SubmitOutcome::Queued(tasks) => say(format_args!(
            "nothing to submit: all that is left is with the {tasks} task(s) that Slurm has"
        )),
        SubmitOutcome::Submitted(submitted) if run.dry_run => {
            for JobSummary { name, script, .. } in &submitted.jobs {
                say(format_args!("# {name}.sh\n{script}"));
            }
            note(format_args!(
                "{}\n\nnothing was submitted",
                table(&submitted)
            ));
        }
        SubmitOutcome::Submitted(mut submitted) => {
            note(
                "submitted; waiting a moment for the first job to look at the campaign from a node ...",
            );
            let is_checked =
                with_progress(|progress| submitted.await_check(FIRST_JOB_WAIT, progress))?;
            say(table(&submitted));
            if !is_checked {
                note(
                    "\nthe first job has not ended yet; if it fails, Slurm drops the others, and `tiltyard status` says why",
                );
            }
            note(format_args!(
                "\nwatch it with `tiltyard status {out}`; the logs are in {}, and the last job writes {}",
                submitted.logs,
                out.join(tiltyard_analysis::REPORT_PAGE)
            ));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Ends a campaign's jobs.
pub(crate) fn cancel(dir: &Utf8Path) -> anyhow::Result<ExitCode> {
    match slurm::cancel(dir)? {
        0 => say(format_args!("{dir}: Slurm has no job of this campaign")),
        tasks => say(format_args!(
            "{dir}: {tasks} task(s) cancelled; finished runs stay, and `tiltyard run` goes on from them"
        )),
    }
    Ok(ExitCode::SUCCESS)
}

fn table(Submitted { jobs, left, .. }: &Submitted) -> String {
    let header = ["id", "job", "tasks", "runs", "each task asks for"];
    let row = |job: &JobSummary| {
        vec![
            job.id.map_or("-".into(), |id| id.to_string()),
            job.name.clone(),
            job.tasks.to_string(),
            match job.runs {
                0 => "-".into(),
                runs => runs.to_string(),
            },
            job.asks.clone(),
        ]
    };
    let text_columns = ["job", "each task asks for"];
    let mut table = tiltyard_report::terminal_table(&header, jobs.iter().map(row), &text_columns);
    if *left > 0 {
        table += &format!(
            "\n\n{left} run(s) do not fit the cluster's limits; the same command submits them once there is room"
        );
    }
    table
}

/// A run that was never made counts as not measured, so the scores are provisional.
fn score(input: ScoringInput) -> anyhow::Result<ExitCode> {
    let RecordedCommand::Run(Run { scoring, .. }) = RecordedCommand::try_parse_from(input.command)?;
    ensure!(
        !input.results.is_empty(),
        "no run was generated, so there is nothing to score; see `tiltyard status`"
    );
    let runs =
        tiltyard_analysis::campaign::merge_partial(&input.out, &input.results, &input.missing)?;
    if let Some((done, all)) = runs.origin.unfinished {
        note(format_args!(
            "warning: {done} of {all} runs are done; `tiltyard run --slurm` submits the rest"
        ));
    }
    score_and_report(&input.out, runs, &scoring)
}
