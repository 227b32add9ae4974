//! `tiltyard run --slurm`, the jobs that it submits, and `tiltyard cancel`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use clap::Parser;
use tiltyard_contest::campaign::Options;
use tiltyard_contest::campaign::slurm::{
    self, Conclusion, Handover, Request, Sent, Submitted, Ticket,
};
use tiltyard_contest::outputs;

use crate::campaign::{Run, score_and_report};
use crate::console::{note, say, with_progress};
use crate::score::ScoreOptions;

/// For the first job, which takes seconds once it has a node.
const PATIENCE: Duration = Duration::from_secs(20);

/// The arguments that a job's script gives.
#[derive(Debug, clap::Args)]
pub struct Job {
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
enum Typed {
    Run(Run),
}

impl Job {
    /// Does the task.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self {
            dir,
            token,
            name,
            task,
        } = self;
        let ticket = Ticket {
            job: name,
            dir,
            token,
            task,
        };
        let drivers = Options::default().drivers;
        let scored = with_progress(|progress| slurm::work(&ticket, &drivers, progress, conclude))?;
        Ok(scored.unwrap_or(ExitCode::SUCCESS))
    }
}

pub(crate) fn submit(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    is_dry: bool,
    scoring: &ScoreOptions,
) -> anyhow::Result<ExitCode> {
    outputs::check_campaign(out)?;
    let program = std::env::current_exe().context("cannot find this program's own path")?;
    let mut request = Request::new(program.try_into()?);
    request.is_dry = is_dry;
    match with_progress(|progress| slurm::submit(file, out, options, &request, progress))? {
        Handover::Finished(outcome) => return crate::campaign::conclude(&outcome, out, scoring),
        Handover::Queued(0) => say("nothing to submit: every run is finished"),
        Handover::Queued(tasks) => say(format_args!(
            "nothing to submit: all that is left is with the {tasks} task(s) that Slurm has"
        )),
        Handover::Submitted(submitted) if is_dry => {
            for Sent { name, script, .. } in &submitted.jobs {
                say(format_args!("# {name}.sh\n{script}"));
            }
            note(format_args!(
                "{}\n\nnothing was submitted",
                table(&submitted)
            ));
        }
        Handover::Submitted(mut submitted) => {
            note(
                "submitted; waiting a moment for the first job to look at the campaign from a node ...",
            );
            let is_checked = with_progress(|progress| submitted.await_check(PATIENCE, progress))?;
            say(table(&submitted));
            if !is_checked {
                note(
                    "\nthe first job has not ended yet; if it fails, Slurm drops the others, and `tiltyard status` says why",
                );
            }
            note(format_args!(
                "\nwatch it with `tiltyard status {out}`; the logs are in {}, and the last job writes {}",
                submitted.logs,
                out.join("report.html")
            ));
        }
        _ => {}
    }
    Ok(ExitCode::SUCCESS)
}

/// Ends a campaign's jobs.
pub fn cancel(dir: &Utf8Path) -> anyhow::Result<ExitCode> {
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
    let row = |job: &Sent| {
        vec![
            job.id.map_or("-".into(), |id| id.to_string()),
            job.name.clone(),
            job.tasks.to_string(),
            match job.runs {
                0 => "-".into(),
                runs => runs.to_string(),
            },
            job.asks.to_string(),
        ]
    };
    let text_columns = ["job", "each task asks for"];
    let mut lines = vec![tiltyard_report::terminal_table(
        &header,
        jobs.iter().map(row),
        &text_columns,
    )];
    if *left > 0 {
        lines.push(format!(
            "\n{left} run(s) do not fit the cluster's limits; the same command submits them once there is room"
        ));
    }
    lines.join("\n")
}

/// A run that was never made counts as not measured, so the scores are provisional.
fn conclude(conclusion: Conclusion) -> anyhow::Result<ExitCode> {
    let Conclusion {
        out,
        command,
        results,
        missing,
        ..
    } = conclusion;
    let Typed::Run(Run { scoring, .. }) = Typed::try_parse_from(command)?;
    ensure!(
        !results.is_empty(),
        "no run was generated, so there is nothing to score; see `tiltyard status`"
    );
    let runs = tiltyard_analysis::campaign::merge_partial(&out, &results, &missing)?;
    if let Some((done, all)) = runs.origin.unfinished {
        note(format_args!(
            "warning: {done} of {all} runs are done; `tiltyard run --slurm` submits the rest"
        ));
    }
    score_and_report(&out, runs, &scoring)
}
