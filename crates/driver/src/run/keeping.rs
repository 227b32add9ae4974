//! Turning what a job left into finished runs.

use std::time::Duration;

use camino::Utf8PathBuf;
use tiltyard_supervisor::Layer;

use super::classpath::{self, Resolved};
use super::entrant::LONGEST_ABSENCE;
use super::harvest::Harvest;
use super::job::Answer;
use super::usage::Usage;
use super::{Job, inputs, refused};
use crate::commands::joined;
use crate::layout::{DATA, ERRORS, GENERATED, LOG, TESTS};
use crate::record::Terms;
use crate::{Ending, Error, Generation, files};

/// Publishes a run for each class that the tool was set.
pub(super) fn publish(mut job: Job<'_>) -> Result<Vec<Generation>, Error> {
    let answers = std::mem::take(&mut job.answers);
    let Job { account, view, .. } = &job;
    let resolved = classpath::resolve(view, &account.classpath);
    let count = answers.len();
    let mut records = Vec::new();
    for (task, answer) in job.tasks.iter().zip(answers) {
        let Answer {
            mut harvest,
            time,
            is_taken,
            usage,
        } = answer;
        if account.ending() == Ending::Disk {
            harvest.salvage();
        }
        if !is_taken {
            harvest.folder(&view.root, TESTS)?;
        }
        let mut record = common(&job, count)?;
        record.extra_classpath = keep(&job, &resolved, &mut harvest)?;
        let missing = resolved.missing.iter();
        record.missing_classpath = missing
            .map(|entry| account.mask.text(entry.as_str()).into())
            .collect();
        if records.len() + 1 == count {
            record.ending = account.ending();
            record.detail = account.failure.clone().map(|(_, detail)| detail);
        }
        record.class.clone_from(&task.subject.class);
        record.generation_ms = time.as_millis() as i64;
        let usage = usage.unwrap_or_else(|| Usage::read(&view.root, account.mask));
        record.usage = usage.figures;
        record.usage_problem = usage.problem;
        record.left_out = harvest.left_out;
        record.masked = harvest.masked;
        let made = &harvest.dir;
        let has_failed = record.ending != Ending::Ok
            || !record.missing_classpath.is_empty()
            || files::plain_files(&made.join(TESTS))?.is_empty();
        if has_failed && job.tool().settings.usable_layers().has(Layer::Landlock) {
            let missing = joined(&record.missing_classpath);
            let messages = format!("{}\n{missing}", account.errors.text());
            record.refused = refused::paths(job.tool(), &view.access, &messages);
        }
        inputs::keep(task, made, &mut record)?;
        files::write_unpublished(&made.join(LOG), account.log.text())?;
        files::write_unpublished(&made.join(ERRORS), account.errors.text())?;
        record.finish(made)?;
        job.staging.publish(made, &task.run, GENERATED)?;
        records.push(record);
    }
    Ok(records)
}

/// What all the runs of a job have in their records.
fn common(job: &Job<'_>, classes: usize) -> Result<Generation, Error> {
    let Job { account, turn, .. } = job;
    let tool = job.tool();
    let millis = |time: Duration| time.as_millis() as u64;
    let mut record = Generation::new(&job.subject().class);
    record.src = Some(job.subject().src.clone());
    record.preparation_ms = job.preparation.as_millis() as i64;
    record.cpu_ms = account.cpu.map(millis);
    record.peak_memory_bytes = account.peak_memory;
    record.harness_absent_ms =
        (account.longest_absence > LONGEST_ABSENCE).then(|| millis(account.longest_absence));
    record.seed = job.seed();
    record.network = tool.settings.network;
    record.mounts.clone_from(&tool.settings.mounts);
    record.executed_by = tool.driver.runs_its_tests().then(|| tool.name.clone());
    record.java_home = tool.jdk.home().to_owned();
    record.terms = Some(Terms {
        view: job.entrant.view,
        late: tool.settings.late,
        limits: tool.settings.limits,
        cores: turn.cores.numbers().to_vec(),
        cores_shared: turn.cores.are_shared(),
        gpus: turn.gpus.to_vec(),
        wrapper: Vec::from_iter(
            tool.settings
                .wrapper
                .iter()
                .map(|word| account.mask.text(word)),
        ),
        classes_in_process: classes,
        containment: job.containment()?.enforcement(),
    });
    Ok(record)
}

/// Keeps what it left beside its tests, most needed first, and returns its extra class path.
fn keep(
    job: &Job<'_>,
    resolved: &Resolved,
    harvest: &mut Harvest,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let view = &job.view;
    let original = &job.entrant.original;
    // The tool's own jars are no part of what it wrote.
    let mut extra = job.entrant.harvest(harvest.dir.clone());
    extra.allow(original.bytes, original.files);
    let entries = classpath::keep(view, resolved, &mut extra, Some(&original.results))?;
    extra.flush()?;
    harvest.left_out.append(&mut extra.left_out);
    harvest.masked.append(&mut extra.masked);
    view.keep_written(harvest)?;
    harvest.folder(&view.root, DATA)?;
    harvest.flush()?;
    Ok(entries)
}
