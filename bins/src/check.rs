//! `tiltyard check`.

use std::process::ExitCode;
use std::time::Duration;

use bytesize::ByteSize;
use camino::{Utf8Path, Utf8PathBuf};
use clap::value_parser;
use tiltyard_jvm::Measurement;
use tiltyard_setup::check_campaign::{self, CheckedCampaign};
use tiltyard_setup::check_tool::{self, Finding};

use crate::campaign::{CampaignFlags, file_argument};
use crate::console::{printable, say, with_progress};
use crate::tool_flags::ToolFlags;

/// How many of the last lines of the tool's standard error are shown.
const LAST_ERRORS: usize = 20;

/// Its arguments.
#[derive(Debug, clap::Args)]
pub(crate) struct Check {
    #[command(flatten)]
    campaign: CampaignFlags,

    /// Try only the runtool in this folder, on a built-in class
    #[arg(long, value_name = "DIR", help_heading = "One tool", conflicts_with_all = ["file", "jobs", "benchmarks_root"])]
    tool: Option<Utf8PathBuf>,

    /// The budget for the class
    #[arg(long, value_name = "SECONDS", help_heading = "One tool", requires = "tool", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    budget: u32,

    /// The longest that the tool may take to get ready
    #[arg(long, value_name = "SECONDS", help_heading = "One tool", requires = "tool", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    preparation_limit: u32,

    #[command(flatten)]
    tool_flags: ToolFlags,
}

impl Check {
    /// Tries the tool, or else the campaign. `given` has the arguments as they were parsed.
    pub(crate) fn run(&self, given: &clap::ArgMatches) -> anyhow::Result<ExitCode> {
        if let Some(tool) = &self.tool {
            return self.tool(tool);
        }
        ToolFlags::refuse(given, "goes with --tool");
        try_campaign(&self.campaign)
    }

    /// Prints the conversation as it goes, and then what came of it.
    fn tool(&self, tool: &Utf8Path) -> anyhow::Result<ExitCode> {
        let settings = self.tool_flags.settings(self.preparation_limit);
        let jdk = self.campaign.options()?.jdk;
        let heading = std::sync::Once::new();
        let echo = |line: &str| {
            heading.call_once(|| say("The conversation, in seconds (> to the tool, < from it, ? skipped, ! the ending):"));
            say(printable(line));
        };
        let report = with_progress(|progress| {
            check_tool::check(tool, self.budget, &settings, jdk.as_ref(), &echo, progress)
        })?;
        let errors: Vec<_> = report.errors.lines().collect();
        if !errors.is_empty() {
            let first = errors.len().saturating_sub(LAST_ERRORS);
            say(if first == 0 {
                "\nIts standard error:"
            } else {
                "\nThe end of its standard error:"
            });
            for line in &errors[first..] {
                say(format_args!("    {:.300}", printable(line)));
            }
        }
        say(format_args!(
            "\nIts tests: {}",
            summary(&report.measurement, "")
        ));
        report.findings.iter().for_each(show);
        if report.first_fatal().is_none() {
            say(format_args!("\n{tool} is fit to enter"));
            return Ok(ExitCode::SUCCESS);
        }
        say(format_args!("\n{tool} is not fit to enter yet"));
        Ok(ExitCode::FAILURE)
    }
}

/// Tries a campaign, and prints what it will cost.
fn try_campaign(flags: &CampaignFlags) -> anyhow::Result<ExitCode> {
    let file = &flags.file;
    let options = flags.options()?;
    let CheckedCampaign {
        classes,
        mutants,
        is_sampled,
        faults,
        runs,
        trials,
        tried_on,
        estimate,
    } = with_progress(|progress| check_campaign::check(file, &options, progress))?;
    let sampled = if is_sampled { "sampled " } else { "" };
    say(format_args!(
        "{classes} class(es) load, with {mutants} {sampled}mutants"
    ));
    for (fault, triggers) in &faults {
        let first = printable(triggers.first().map_or("", String::as_str));
        let others = (triggers.len() > 1).then(|| format!(" and {} more", triggers.len() - 1));
        say(format_args!(
            "the fault {fault} is proved by {first}{}",
            others.unwrap_or_default()
        ));
    }
    for (tool, measurement) in &trials {
        say(format_args!(
            "{tool} on {tried_on}, tests: {}",
            summary(measurement, sampled)
        ));
    }
    say(format_args!(
        "\n{runs} run(s), {} at a time, going by these trials:\n  generating  about {}, and at most {}\n  measuring   about {}\n  disk        about {}\n",
        estimate.jobs,
        rough_duration(estimate.generating),
        rough_duration(estimate.generating_at_most),
        rough_duration(estimate.measuring),
        ByteSize(estimate.disk_bytes)
    ));
    let named = file_argument(file);
    say(format_args!(
        "{file} is ready; start it with: tiltyard run{named} --out DIR"
    ));
    Ok(ExitCode::SUCCESS)
}

fn rough_duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 90.0 => format!("{:.0} s", seconds.ceil()),
        seconds if seconds < 5400.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}

/// `sampled` goes before the word for the mutants.
fn summary(measurement: &Measurement, sampled: &str) -> String {
    let mut parts = Vec::new();
    if let Some(compiled) = &measurement.compilation {
        let dropped = compiled.dropped.len();
        parts.push(format!(
            "{} in {} file(s), {dropped} file(s) dropped",
            compiled.tests, compiled.test_classes
        ));
    }
    if let Some(stability) = &measurement.stability {
        parts.push(format!("{} broken", stability.broken.len()));
    }
    if let Some(coverage) = &measurement.coverage {
        let covered = coverage.covered_lines.len();
        let total = coverage.lines_total;
        parts.push(format!("{covered} of {total} lines covered"));
    }
    if let Some(mutants) = &measurement.mutant_results {
        let killed = mutants.iter().filter(|it| it.verdict.is_killed()).count();
        parts.push(format!(
            "{killed} of {} {sampled}mutants killed",
            mutants.len()
        ));
    }
    match parts.is_empty() {
        true => "not measured".into(),
        false => parts.join(", "),
    }
}

fn show(finding: &Finding) {
    let kind = if finding.is_fatal {
        "problem"
    } else {
        "remark"
    };
    let indented = |text: &str| Vec::from_iter(text.lines().map(printable)).join("\n            ");
    say(format_args!(
        "\n{kind}\n  expected  {}\n  found     {}\n  mend      {}",
        indented(&finding.expected),
        indented(&finding.found),
        indented(&finding.fix)
    ));
}
