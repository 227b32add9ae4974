//! Running a tool on every snippet, once for each repetition.

mod bench;
mod entrant;
mod judge;
mod ledger;
mod redo;

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::campaign::{Hold, change};
use tiltyard_contest::{Progress, Summary};
use tiltyard_driver::{Drivers, Settings};
use tiltyard_files::At;

use self::bench::{Bench, Case};
use self::ledger::{Record, Slot};
use crate::project::{Java, Project, tell_skipped};
use crate::{Error, Options, table};

/// Which tool meets which snippets, and how often.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plan {
    /// The snippets and the machine.
    pub options: Options,
    /// `baseline`, `evosuite`, a folder with a `runtool`, or the name of a `[[tool]]`.
    pub tool: String,
    /// The file that has the `[[tool]]`, whose limits then take the place of [`Plan::settings`].
    pub campaign: Option<Utf8PathBuf>,
    /// The calling program's own drivers, for that file.
    pub drivers: Drivers,
    /// The terms on which the tool runs.
    pub settings: Settings,
    /// The newest Java that the tool supports.
    pub max_java: Option<u32>,
    /// Gets a folder for each repetition.
    pub out: Utf8PathBuf,
    /// Seconds for a snippet.
    pub budget: u32,
    /// Repetitions.
    pub runs: u32,
    /// From which, with the snippet and the repetition's number, each run's seed is made.
    pub seed: u64,
    /// Whether runs may share cores when there are too few.
    pub oversubscribe: bool,
    /// Patterns for finished runs that are to be made again: an id, `ID_RUN` or `verdict=EX`.
    pub redo: Vec<String>,
}

impl Plan {
    /// One repetition on the catalogue, with SETTE's 30 s.
    pub fn new(tool: impl Into<String>, out: impl Into<Utf8PathBuf>, settings: Settings) -> Self {
        Self {
            options: Options::default(),
            tool: tool.into(),
            campaign: None,
            drivers: Drivers::default(),
            settings,
            max_java: None,
            out: out.into(),
            budget: 30,
            runs: 1,
            seed: 1,
            oversubscribe: false,
            redo: Vec::new(),
        }
    }
}

/// What [`run`] did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The runs that got a verdict, that had one, and that the harness failed to measure.
    pub summary: Summary,
    /// The snippets that this machine cannot examine. They have no verdict.
    pub left_out: usize,
}

/// Makes the runs that are not finished: all of repetition 1, then all of repetition 2.
pub fn run(plan: &Plan, progress: Progress<'_>) -> Result<Outcome, Error> {
    let hold = &Hold::take(&plan.out)?;
    let (out, entry) = (hold.dir(), entrant::find(plan, &hold.shed(), progress)?);
    let (tool, max_java) = (&entry.tool, entry.symptoms.max_java);
    let options = Options {
        layers: Some(tool.settings.layers),
        ..plan.options.clone()
    };
    let java = if options.jdk.is_some() {
        Java::Named
    } else {
        Java::Usual
    }(tool.jdk.clone());
    let project = &Project::open(&options, java, max_java, progress)?;

    let is_beyond = |java| max_java.is_some_and(|most| java > most);
    let chosen = project.select(options.filter.as_deref())?.into_iter();
    let (left_out, chosen): (Vec<_>, Vec<_>) =
        chosen.partition(|snippet| snippet.obstacle.is_some() && !is_beyond(snippet.java));
    let left_out = tell_skipped(
        left_out
            .into_iter()
            .filter_map(|snippet| Some((snippet, snippet.obstacle.as_deref()?))),
        progress,
    );
    let common = Record::common(plan, &entry, project, out)?;
    let cases = Vec::from_iter(chosen.into_iter().map(|snippet| {
        Case::new(
            snippet,
            common.with(project, snippet),
            is_beyond(snippet.java),
        )
    }));

    let tag = |number: u32| format!("run-{number:02}-{}sec", plan.budget);
    let folder = |number| table::folder(out, &project.name, &tool.name, &tag(number));
    // Later repetitions than are asked for now will be counted with these.
    let is_counted = |&number: &u32| number <= plan.runs || folder(number).exists();
    let repetitions = Vec::from_iter((1..).take_while(is_counted).map(folder));
    let redone = redo::choose(&plan.redo, &cases, &repetitions)?;
    redo::refuse_other_terms(project, (&common, &cases), &repetitions, &redone)?;
    repetitions
        .iter()
        .try_for_each(|dir| table::refuse_foreign(dir))?;
    let bench = Bench::open(plan, &entry, project, out, progress)?;
    redo::set_aside(&redone, hold, progress)?;
    let tabulate = |number| tabulate(project, &folder(number), (&tool.name, &tag(number)));
    // No table may keep the row of a run that is gone, even if this is stopped.
    for (number, dir) in (1..).zip(&repetitions) {
        if redone.iter().any(|slot| slot.run.starts_with(dir)) {
            tabulate(number)?;
        }
    }
    let mut outcome = Outcome {
        left_out,
        ..Outcome::default()
    };
    for (number, dir) in (1..=plan.runs).zip(&repetitions) {
        fs::create_dir_all(dir).at(dir)?;
        let places = Vec::from_iter(cases.iter().map(|case| Slot::new(dir, case.snippet).run));
        hold.make_room(&places, progress)?;
        let done = bench.repeat(&cases, dir, number, &mut outcome.summary);
        done.and(tabulate(number))?;
    }
    if outcome.summary.finished > 0
        && let Some(change) = change(&common.generating, &entry.facts(out)?)
    {
        return Err(Error::Refused(format!(
            "the tool `{}` was changed while it ran ({change}); make its runs again with --redo '*'",
            tool.name
        )));
    }
    Ok(outcome)
}

/// Of all that the folder has, whichever filter chose it.
fn tabulate(project: &Project, dir: &Utf8Path, names: (&str, &str)) -> Result<(), Error> {
    let records = project
        .snippets
        .iter()
        .map(|snippet| Slot::new(dir, snippet).read());
    let records = records
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .flatten();
    table::write(
        dir,
        names,
        records.filter_map(|record| record.finding).collect(),
        false,
    )
}
