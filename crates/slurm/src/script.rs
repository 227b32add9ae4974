//! The text of a job's script.

use std::fmt;

use camino::Utf8Path;
use tiltyard_contest::campaign::config::SlurmConfig;
use tiltyard_results::submission::{LOGS, PlannedJob, SubmissionPlan};

use crate::workload::NodeNeeds;

/// What the scripts of one submission share.
pub(crate) struct ScriptWriter<'a> {
    pub(crate) plan: &'a SubmissionPlan,
    pub(crate) dir: &'a Utf8Path,
    pub(crate) settings: &'a SlurmConfig,
    pub(crate) program: &'a Utf8Path,
    /// The variables that are set for Tiltyard. None is a secret.
    pub(crate) variables: &'a [(&'a str, &'a str)],
}

/// What one job asks of Slurm.
pub(crate) struct JobRequest {
    pub(crate) needs: NodeNeeds,
    pub(crate) seconds: u64,
    pub(crate) throttle: Option<usize>,
    /// The indexes of the jobs that must have ended, beside the first, which must have ended well.
    pub(crate) after: Vec<usize>,
}

impl JobRequest {
    /// Rounded down, since Slurm would round up, and perhaps past a limit.
    pub(crate) fn minutes(&self) -> u64 {
        (self.seconds / 60).max(1)
    }

    pub(crate) fn mebibytes(&self) -> u64 {
        self.needs.memory_bytes.div_ceil(1 << 20)
    }
}

impl fmt::Display for JobRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} core(s)", self.needs.cores)?;
        if self.needs.gpus > 0 {
            write!(f, ", {} GPU(s)", self.needs.gpus)?;
        }
        write!(f, ", {} MiB, {} min", self.mebibytes(), self.minutes())
    }
}

impl ScriptWriter<'_> {
    pub(crate) fn script(&self, job: &PlannedJob, request: &JobRequest) -> String {
        let mut lines = vec!["#!/bin/bash".to_owned()];
        let options = self.options(job, request).into_iter();
        lines.extend(options.map(|option| format!("#SBATCH {}", directive(&option))));
        let jobs = &self.plan.jobs;
        let after = request.after.iter().map(|&index| jobs[index].name.as_str());
        if let Some(first) = jobs.first().filter(|first| first.name != job.name) {
            let names = Vec::from_iter([first.name.as_str()].into_iter().chain(after));
            lines.push(format!("# It waits for {}.", names.join(", ")));
        }
        lines.push("set -e".into());
        lines.extend(self.settings.setup.iter().cloned());
        for (name, value) in self.variables {
            lines.push(format!("export {name}={}", word(value)));
        }
        let words = [
            self.program.as_str(),
            "job",
            self.dir.as_str(),
            &self.plan.token,
            &job.name,
        ];
        let task = if job.is_array() {
            "\"$SLURM_ARRAY_TASK_ID\""
        } else {
            "0"
        };
        lines.push(format!("exec {} {task}\n", words.map(word).join(" ")));
        lines.join("\n")
    }

    /// Of two options that disagree the later counts, so the user's come first.
    fn options(&self, job: &PlannedJob, request: &JobRequest) -> Vec<String> {
        let Self { settings, dir, .. } = self;
        let needs = &request.needs;
        let mut options = settings.options.clone();
        let has_memory = options
            .iter()
            .any(|option| option.starts_with("--mem=") || option.starts_with("--mem-per-"));
        let task = if job.is_array() { "-%a" } else { "" };
        let logs = dir.join(LOGS).as_str().replace('%', "%%");
        let kind = settings.gpu_type.as_ref().map(|kind| format!("{kind}:"));
        let throttle = request.throttle.map(|most| format!("%{most}"));
        let array = || format!("0-{}{}", job.tasks.len() - 1, throttle.unwrap_or_default());
        let memory = format!("{}M", request.mebibytes());
        let gpus = format!("gpu:{}{}", kind.unwrap_or_default(), needs.gpus);
        let given = [
            ("job-name", Some(self.plan.title(job))),
            ("array", job.is_array().then(array)),
            ("partition", needs.partition.clone()),
            ("account", settings.account.clone()),
            ("nodes", Some("1".into())),
            ("ntasks", Some("1".into())),
            ("cpus-per-task", Some(needs.cores.to_string())),
            ("mem", (!has_memory).then_some(memory)),
            ("gres", (needs.gpus > 0).then_some(gpus)),
            ("time", Some(request.minutes().to_string())),
            ("chdir", Some("/".into())),
            ("output", Some(format!("{logs}/{}{task}.log", job.name))),
            ("open-mode", Some("append".into())),
            ("export", Some("ALL".into())),
            ("kill-on-invalid-dep", Some("yes".into())),
        ];
        for (name, value) in given {
            options.extend(value.map(|value| format!("--{name}={value}")));
        }
        if options.iter().all(|option| option != "--no-requeue") {
            options.push("--requeue".into());
        }
        options
    }
}

fn is_plain(text: &str) -> bool {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-+=.,/:%@".contains(c);
    !text.is_empty() && text.chars().all(is_safe)
}

/// As one word for `sbatch`, which has a syntax of its own. It must be one line.
fn directive(option: &str) -> String {
    match option.split_once('=') {
        Some((name, value)) if !is_plain(value) => {
            let escaped = value.replace('\\', r"\\").replace('"', "\\\"");
            format!("{name}=\"{escaped}\"")
        }
        _ => option.into(),
    }
}

/// As one word for the shell.
fn word(text: &str) -> String {
    match is_plain(text) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
