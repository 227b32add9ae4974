//! What a job does on its node.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::Drivers;
use tiltyard_jvm::Jdk;
use tiltyard_scoring::{Row, Status};

use super::Courier;
use super::submission::{Job, Plan, Submission, Work};
use crate::campaign::agenda::Cell;
use crate::campaign::crew::{Crew, WORK};
use crate::campaign::field::Field;
use crate::campaign::file::Campaign;
use crate::campaign::fingerprint::Fingerprints;
use crate::campaign::labs::Labs;
use crate::campaign::ledger::Ledger;
use crate::campaign::manifest::Manifest;
use crate::campaign::{Options, Problems, SHED};
use crate::check::Scratch;
use crate::generate::warnings;
use crate::results::{METRICS, Results};
use crate::{Error, Event, Progress, compute};

/// In the folder for work, as after a run on one machine.
const JARS: &str = ".extra";
/// At a measurement, while the job is suspended during each.
const ATTEMPTS: usize = 3;

/// What a script tells its program.
#[derive(Debug, Clone)]
pub struct Ticket {
    /// The submission's folder.
    pub dir: Utf8PathBuf,
    /// Tells the submission from one that had the folder before.
    pub token: String,
    /// The job's name.
    pub job: String,
    /// Its place in its array.
    pub task: usize,
}

/// What the last job has to score.
#[derive(Debug)]
#[non_exhaustive]
pub struct Conclusion {
    /// The campaign's folder.
    pub out: Utf8PathBuf,
    /// The words of the command that submitted it.
    pub command: Vec<String>,
    /// The results folders that hold any run.
    pub results: Vec<Utf8PathBuf>,
    /// A row that is not measured for each run that was never generated.
    pub missing: Vec<Row>,
}

/// Does one task. The last job calls `score`, and returns what that does.
///
/// Runs that are finished are skipped, so a task can be requeued at any moment.
pub fn work<T, E: From<Error>>(
    ticket: &Ticket,
    drivers: &Drivers,
    progress: Progress<'_>,
    score: impl FnOnce(Conclusion) -> Result<T, E>,
) -> Result<Option<T>, E> {
    let submission = Submission::open(&ticket.dir)?;
    let plan = &submission.plan;
    let dir = &ticket.dir;
    let job = plan.jobs.iter().find(|job| job.name == ticket.job);
    let job = job.filter(|job| plan.token == ticket.token && ticket.task < job.tasks.len());
    let Some(job) = job.filter(|_| !submission.has_ended()) else {
        return Err(Error::input(
            dir,
            "this job's submission is over; `tiltyard run --slurm` submits what is left",
        )
        .into());
    };
    if plan.tiltyard != env!("CARGO_PKG_VERSION") {
        let problem = format!(
            "Tiltyard {} submitted it, and has been replaced; call `tiltyard cancel`, and submit again",
            plan.tiltyard
        );
        return Err(Error::input(dir, problem).into());
    }
    let manifest = Manifest::read(&plan.out)?.ok_or_else(|| Manifest::absent(&plan.out))?;
    if job.work != Work::Score {
        toil(&submission, job, ticket.task, &manifest, drivers, progress)?;
        return Ok(None);
    }
    let scored = score(conclusion(plan, &manifest)?)?;
    submission.note_done(job)?;
    submission.end()?;
    Ok(Some(scored))
}

fn toil(
    submission: &Submission,
    job: &Job,
    task: usize,
    manifest: &Manifest,
    drivers: &Drivers,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let plan = &submission.plan;
    let node = tiltyard_driver::node();
    if let Some((path, mend)) = plan.shared.iter().find(|(path, _)| !path.exists()) {
        return Err(Error::input(
            path,
            format!("the node {node} cannot see it; {mend}"),
        ));
    }
    let options = &Options {
        jdk: plan.java.as_deref().map(Jdk::at).transpose()?,
        benchmarks_root: plan.benchmarks_root.clone(),
        jobs: Some(NonZeroUsize::MIN),
        oversubscribe: plan.oversubscribe,
        drivers: drivers.clone(),
        ..Options::default()
    };
    let out = &plan.out;
    let problems = &Problems::new(&plan.file);
    let mut campaign = Campaign::of_text(&submission.text()?, &plan.file, problems)?;
    campaign.keep_mutant_limit(manifest.mutant_limit());
    let field = &Field::gather(&campaign, &out.join(SHED), options, problems, progress)?;
    problems.settle()?;
    let toolkit = compute::toolkit(&field.jdk, progress)?;

    // The first job looks at what all the others will need.
    let runs = match job.work {
        Work::Check => Vec::from_iter(plan.jobs.iter().flat_map(|job| &job.tasks).flatten()),
        _ => Vec::from_iter(&job.tasks[task]),
    };
    let cells = runs
        .into_iter()
        .map(plan.translator(field))
        .collect::<Option<Vec<_>>>();
    let lost = "one of its benchmarks has gone since it was submitted; put that back";
    let mut cells = cells.ok_or_else(|| Error::input(&plan.file, lost))?;
    // An earlier Tiltyard planned a stored suite once for each run.
    cells.retain(|cell| cell.number <= field.contestants[cell.tool].tool.runs);
    let prints = Mutex::new(Fingerprints::without(&[&plan.file, out]));
    let prints = || prints.lock().unwrap_or_else(PoisonError::into_inner);
    let all = cells.clone();
    let refuse_drift = || match manifest.drift_in(field, &all, &mut prints())? {
        Some((name, change)) => Err(Error::input(
            &plan.file,
            format!(
                "`{name}` on the node {node} is not as it was submitted ({change}); restore it, or make its runs again with --redo '{name}'"
            ),
        )),
        None => Ok(()),
    };
    refuse_drift()?;
    if job.work == Work::Check {
        let generating = plan.jobs.iter().filter(|job| job.work == Work::Generate);
        let runs = generating.flat_map(|job| &job.tasks).flatten();
        for tool in tools(&Vec::from_iter(runs.filter_map(plan.translator(field)))) {
            field.seems_fit(tool, false, problems)?;
        }
        problems.settle()?;
        warnings::about_benchmarks(field.classes.iter().map(|class| &class.benchmark), progress);
        warnings::about_machine(&campaign.terms, 1, &Scratch::new()?.0, progress);
        return submission.note_done(job);
    }

    let is_generated = |cell: &Cell| field.run(out, cell).is_generated();
    cells.retain(|cell| match job.work {
        Work::Generate => !is_generated(cell),
        _ => !field.run(out, cell).is_computed(),
    });
    let stranded = Vec::from_iter(cells.extract_if(.., |cell| {
        match job.work {
            Work::Generate => field
                .given(cell)
                .is_some_and(|source| !is_generated(&source)),
            _ => !is_generated(cell),
        }
    }));
    let mut labs = Labs::open(field, &toolkit)?;
    let desk = labs.lab(&field.jdk).scratch()?;
    let generating = if job.work == Work::Generate {
        tools(&cells)
    } else {
        Vec::new()
    };
    // Or a program that this node lacks would be scored as the tool's failure.
    for &tool in &generating {
        field.is_fit(tool, problems)?;
    }
    for tool in tools(&cells)
        .into_iter()
        .filter(|_| job.work == Work::Measure)
    {
        field.can_run_its_tests(tool, problems)?;
    }
    problems.settle()?;
    let jars = out.join(WORK).join(JARS);
    let mut unmeasured = 0;
    for attempt in 1..=ATTEMPTS {
        progress(Event::Stage(
            &format!("{} on {node}", job.name),
            cells.len(),
        ));
        let (failed, spoilt) = Courier::during(desk.path(), &submission.dir, &jars, |courier| {
            let mut crew = Crew::muster(field, out, Some(courier), options, &generating, progress)?;
            crew.vet = &refuse_drift;
            if job.work == Work::Generate {
                labs.prepare_to_generate(&cells, NonZeroUsize::MIN, problems)?;
                crew.generate(&cells, &labs).map(|()| 0)
            } else {
                labs.prepare_to_measure(&cells, NonZeroUsize::MIN, problems)?;
                crew.measure(&cells, &labs)
            }
        })?;
        cells.retain(|cell| spoilt.contains(&field.run(out, cell).dir.join(METRICS)));
        unmeasured += failed + if attempt == ATTEMPTS { cells.len() } else { 0 };
        if cells.is_empty() {
            break;
        }
        progress(Event::Warning(&format!(
            "{} measurement(s) are not kept, since the job was suspended or starved during them",
            cells.len()
        )));
    }
    let mend = "`tiltyard run --slurm` submits them again";
    match (stranded.first(), unmeasured) {
        (None, 0) => Ok(()),
        (None, _) => Err(Error::input(
            out,
            format!("{unmeasured} run(s) could not be measured; {mend}"),
        )),
        (Some(first), _) => Err(Error::input(
            field.run(out, first).dir,
            format!(
                "{} run(s) such as this were skipped, since the tests that they need were never generated; {mend}",
                stranded.len()
            ),
        )),
    }
}

fn tools(cells: &[Cell]) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(cells.iter().map(|cell| cell.tool)))
}

/// By the manifest, which a later call may have extended.
fn conclusion(plan: &Plan, manifest: &Manifest) -> Result<Conclusion, Error> {
    let (out, ledger): (&Utf8Path, _) = (&plan.out, Ledger::read(&plan.out)?);
    let ids = HashMap::from_iter(
        manifest
            .benchmarks
            .keys()
            .map(|id| (id.as_str(), id.as_str())),
    );
    let mut results = Vec::new();
    let mut missing = Vec::new();
    for tool in manifest.tools.keys() {
        let runs = manifest.runs_of(tool);
        for &budget in &manifest.budgets {
            let made = ledger.planned(tool, budget, &ids, runs);
            let made = BTreeSet::from_iter(made.map(|(&id, standing)| (id, standing.run.number)));
            if !made.is_empty() {
                results.push(Results::within(out, tool, budget).dir);
            }
            for (id, facts) in &manifest.benchmarks {
                for number in (1..=runs).filter(|&number| !made.contains(&(id, number))) {
                    let mut row = Row::new(tool, id, number, budget);
                    row.class = facts
                        .get("class")
                        .and_then(|class| class.as_str())
                        .map(Into::into);
                    row.status = Some(Status::Unmeasured);
                    missing.push(row);
                }
            }
        }
    }
    Ok(Conclusion {
        out: out.to_owned(),
        command: plan.command.clone(),
        results,
        missing,
    })
}
