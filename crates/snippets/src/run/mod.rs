//! Running a tool on every snippet, once for each repetition.

mod ending;
mod plan;
mod record;
mod redo;
mod runner;
mod tool;

use std::fs;
use std::sync::OnceLock;

use camino::Utf8Path;

use tiltyard_files::At;
use tiltyard_results::facts::first_change;
use tiltyard_results::layout::TOOLS;
use tiltyard_results::{Fingerprints, OutputLock, Progress, Summary, aside};

pub use self::plan::Plan;
use self::record::{RunFiles, RunRecord};
use self::runner::{PlannedSnippet, SnippetRunner};
use crate::project::{JdkChoice, Project, warn_of_skipped};
use crate::{Error, Options, table};

/// What [`run`] did.
#[derive(Debug)]
pub struct Outcome {
    /// The runs that got a verdict, that had one, and that the harness failed to measure.
    pub summary: Summary,
    /// The snippets that this machine cannot examine. They have no verdict.
    pub left_out: usize,
}

/// Makes the runs that are not finished: all of repetition 1, then all of repetition 2.
pub fn run(plan: &Plan, progress: Progress<'_>) -> Result<Outcome, Error> {
    let lock = OutputLock::take(&plan.out)?;
    let out = lock.dir();
    let chosen = tool::find(plan, &out.join(TOOLS), progress)?;
    let tool = &chosen.tool;
    let max_java = chosen.symptoms.max_java;
    let options = Options {
        layers: Some(tool.settings.layers),
        ..plan.options.clone()
    };
    let java = match options.jdk {
        Some(_) => JdkChoice::Named(tool.jdk.clone()),
        None => JdkChoice::Usual(tool.jdk.clone()),
    };
    let project = &Project::open(&options, java, max_java, progress)?;

    let common = RunRecord::common(plan, &chosen, project, out)?;
    let mut cases = Vec::new();
    let mut skipped = Vec::new();
    for snippet in project.select(options.filter.as_deref())? {
        let is_too_new = max_java.is_some_and(|most| snippet.java > most);
        match snippet.skip_reason.as_deref().filter(|_| !is_too_new) {
            Some(reason) => skipped.push((snippet, reason)),
            None => cases.push(PlannedSnippet {
                snippet,
                expected: common.for_snippet(project, snippet),
                is_too_new,
                isolated: OnceLock::new(),
            }),
        }
    }
    let left_out = warn_of_skipped(skipped, progress);

    let tag = |number: u32| format!("run-{number:02}-{}sec", plan.budget);
    let folder = |number| table::folder(out, &project.name, &tool.name, &tag(number));
    // Later repetitions than are asked for now will be counted with these.
    let is_counted = |&number: &u32| number <= plan.runs || folder(number).exists();
    let repetitions = Vec::from_iter((1..).take_while(is_counted).map(folder));
    let redone = redo::choose(&plan.redo, &cases, &repetitions, out)?;
    redo::refuse_changed(project, &common, &cases, &repetitions, &redone)?;
    for dir in &repetitions {
        table::refuse_foreign(dir)?;
    }
    let runner = SnippetRunner::open(plan, &chosen, project, out, progress)?;
    redo::set_aside(&redone, out, progress)?;
    let write_table = |number| write_table(project, &folder(number), &tool.name, &tag(number));
    // No table may keep the row of a run that is gone, even if this is stopped.
    for (number, dir) in (1..).zip(&repetitions) {
        if redone.iter().any(|stored| stored.run.starts_with(dir)) {
            write_table(number)?;
        }
    }
    let mut summary = Summary::default();
    for (number, dir) in (1..=plan.runs).zip(&repetitions) {
        fs::create_dir_all(dir).at(dir)?;
        let places = Vec::from_iter(
            cases
                .iter()
                .map(|case| RunFiles::new(dir, case.snippet).run),
        );
        aside::make_room(&places, out, progress)?;
        let done = runner.repeat(&cases, dir, number, &mut summary);
        done.and(write_table(number))?;
    }
    if summary.finished > 0
        && let Some(change) = first_change(
            &common.generating,
            &tool.facts(&mut Fingerprints::without(&[out]))?,
        )
    {
        return Err(Error::Refused(format!(
            "the tool `{}` was changed while it ran ({change}); make its runs again with --redo '*'",
            tool.name
        )));
    }
    Ok(Outcome { summary, left_out })
}

/// Writes a repetition's table, with every finding in its folder, whichever `--filter` made it.
fn write_table(project: &Project, dir: &Utf8Path, tool: &str, run: &str) -> Result<(), Error> {
    let mut findings = Vec::new();
    for snippet in &project.snippets {
        let record = RunFiles::new(dir, snippet).read()?;
        findings.extend(record.and_then(|record| record.finding));
    }
    table::write(dir, tool, run, findings, false)
}
