//! `tiltyard check`.

use std::process::ExitCode;

use camino::{Utf8Path, Utf8PathBuf};
use clap::value_parser;
use tiltyard_contest::check::{self, Finding};
use tiltyard_jvm::Measurement;

use crate::campaign::CampaignFlags;
use crate::console::{say, with_progress};
use crate::terms::TermFlags;

/// How many of the last lines of the tool's standard error are shown.
const LAST_ERRORS: usize = 20;

/// Its arguments.
#[derive(Debug, clap::Args)]
pub struct Check {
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
    terms: TermFlags,
}

impl Check {
    /// Tries the tool, or else the campaign. `given` has the arguments as they were parsed.
    pub fn run(&self, given: &clap::ArgMatches) -> anyhow::Result<ExitCode> {
        if let Some(tool) = &self.tool {
            return self.tool(tool);
        }
        TermFlags::refuse(given, "goes with --tool");
        self.campaign.check()
    }

    /// Prints the conversation as it goes, and then what came of it.
    fn tool(&self, tool: &Utf8Path) -> anyhow::Result<ExitCode> {
        let settings = self.terms.settings(self.preparation_limit);
        let jdk = self.campaign.options()?.jdk;
        let heading = std::sync::Once::new();
        let echo = |line: &str| {
            heading.call_once(|| say("The conversation, in seconds (> to the tool, < from it, ? skipped, ! the ending):"));
            say(printable(line));
        };
        let report = with_progress(|progress| {
            check::tool(tool, self.budget, &settings, jdk.as_ref(), &echo, progress)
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
            summary(&report.measurement)
        ));
        report.findings.iter().for_each(show);
        if report.passed() {
            say(format_args!("\n{tool} is fit to enter"));
            return Ok(ExitCode::SUCCESS);
        }
        say(format_args!("\n{tool} is not fit to enter yet"));
        Ok(ExitCode::FAILURE)
    }
}

pub(crate) fn summary(measurement: &Measurement) -> String {
    let Measurement {
        compilation,
        stability,
        coverage,
        mutant_results,
        ..
    } = measurement;
    let parts = [
        compilation.as_ref().map(|made| {
            format!(
                "{} in {} file(s), {} file(s) dropped",
                made.tests,
                made.test_classes,
                made.dropped.len()
            )
        }),
        stability
            .as_ref()
            .map(|run| format!("{} broken", run.broken.len())),
        coverage.as_ref().map(|run| {
            format!(
                "{} of {} lines covered",
                run.covered_lines.len(),
                run.lines_total
            )
        }),
        mutant_results.as_ref().map(|all| {
            let killed = all.iter().filter(|one| one.verdict.is_killed()).count();
            format!("{killed} of {} mutants killed", all.len())
        }),
    ];
    let known: Vec<_> = parts.into_iter().flatten().collect();
    if known.is_empty() {
        "not measured".into()
    } else {
        known.join(", ")
    }
}

fn show(finding: &Finding) {
    let kind = if finding.is_fatal {
        "problem"
    } else {
        "remark"
    };
    let [expected, found, mend] = [&finding.expected, &finding.found, &finding.mend].map(|text| {
        text.lines()
            .map(printable)
            .collect::<Vec<_>>()
            .join("\n            ")
    });
    say(format_args!(
        "\n{kind}\n  expected  {expected}\n  found     {found}\n  mend      {mend}"
    ));
}

/// A tool's words must not reach the terminal as commands.
fn printable(line: &str) -> String {
    line.replace(char::is_control, " ")
}
