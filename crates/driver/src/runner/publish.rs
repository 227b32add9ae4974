//! Turning what a job left into finished runs.

use std::time::Duration;

use camino::Utf8PathBuf;
use tiltyard_files as files;
use tiltyard_results::layout::{DATA, ERRORS, GENERATED, LOG, TESTS};
use tiltyard_results::{Conditions, Ending, FEEDBACK_CALLS, Generation};
use tiltyard_supervisor::Layer;

use super::refused;
use crate::template::join_classpath;
use crate::view::classpath::{self, ResolvedClasspath};
use crate::view::collector::Collector;
use crate::view::inputs;
use crate::view::usage::Usage;
use crate::{Driver, Error, Job};

/// Stores a run for each class that the tool was given.
pub(crate) fn publish(mut job: Job<'_>, driver: &dyn Driver) -> Result<Vec<Generation>, Error> {
    let outputs = std::mem::take(&mut job.outputs);
    let Job { log, view, .. } = &job;
    let resolved = classpath::resolve(view, &log.classpath);
    let classes = outputs.len();
    let mut records = Vec::new();
    for (task, output) in job.tasks.iter().zip(outputs) {
        let mut collector = output.collector;
        if log.ending() == Ending::Disk {
            collector.keep_little();
        }
        if !output.has_tests {
            collector.folder(&view.root, TESTS)?;
        }
        let mut record = common_record(&job, classes);
        record.executed_by = driver.runs_its_tests().then(|| job.tool().name.clone());
        record.extra_classpath = keep_other_files(&job, &resolved, &mut collector)?;
        let missing = resolved.missing.iter();
        record.missing_classpath = missing
            .map(|entry| log.mask.text(entry.as_str()).into())
            .collect();
        // The process ended during the last class, so the earlier ones went well.
        if records.len() + 1 == classes {
            record.ending = log.ending();
            record.detail = log.detail();
        }
        record.class.clone_from(&task.subject.class);
        record.generation_ms = output.time.as_millis() as i64;
        let read_usage = || Usage::read(&view.root, log.mask);
        let usage = output.usage.unwrap_or_else(read_usage);
        record.usage = usage.figures;
        record.usage_problem = usage.problem;
        record.departures = usage.departures;
        if let Some(used) = job.feedback_use {
            record
                .usage
                .insert(FEEDBACK_CALLS.into(), used.calls.into());
            record
                .usage
                .insert("feedback_ms".into(), (used.time.as_millis() as u64).into());
        }
        record.left_out = collector.left_out;
        record.masked = collector.masked;
        let made = &collector.dir;
        let has_failed = record.ending != Ending::Ok
            || !record.missing_classpath.is_empty()
            || files::plain_files(&made.join(TESTS))?.is_empty();
        if has_failed && job.tool().settings.usable_layers().has(Layer::Landlock) {
            let missing = join_classpath(&record.missing_classpath);
            let messages = format!("{}\n{missing}", log.errors.text());
            record.refused = refused::paths(job.tool(), &view.access, &messages);
        }
        inputs::keep(task, made, &mut record)?;
        files::write_unpublished(&made.join(LOG), log.lines.text())?;
        files::write_unpublished(&made.join(ERRORS), log.errors.text())?;
        record.finish(made)?;
        job.staging.publish(made, &task.run, GENERATED)?;
        records.push(record);
    }
    Ok(records)
}

/// What all the runs of a job have in their records.
fn common_record(job: &Job<'_>, classes: usize) -> Generation {
    let Job { log, resources, .. } = job;
    let tool = job.tool();
    let millis = |time: Duration| time.as_millis() as u64;
    let mut record = Generation::new(&job.subject().class);
    record.src = Some(job.subject().measured_src.clone());
    record.preparation_ms = job.preparation.as_millis() as i64;
    record.cpu_ms = log.cpu.map(millis);
    record.peak_memory_bytes = log.peak_memory;
    record.harness_absent_ms = log.was_suspended().then(|| millis(log.longest_absence));
    record.seed = job.seed();
    record.network = tool.settings.network;
    record.mounts.clone_from(&tool.settings.mounts);
    record.java_home = tool.jdk.home().to_owned();
    record.conditions = Some(Conditions {
        view: job.setup.view_kind,
        late: tool.settings.late,
        limits: tool.settings.limits,
        cores: resources.cores.numbers().to_vec(),
        cores_shared: resources.cores.are_shared(),
        gpus: resources.gpus.to_vec(),
        wrapper: Vec::from_iter(tool.settings.wrapper.iter().map(|word| log.mask.text(word))),
        classes_in_process: classes,
        containment: job.enforcement.clone(),
    });
    record
}

/// Keeps what the tool left beside its tests, most needed first, and returns its extra class path.
fn keep_other_files(
    job: &Job<'_>,
    resolved: &ResolvedClasspath,
    collector: &mut Collector,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let view = &job.view;
    let mut extra = job.setup.classpath_collector(collector.dir.clone());
    let entries = classpath::keep(view, resolved, &mut extra, Some(&job.setup.folder.results))?;
    extra.flush()?;
    collector.left_out.append(&mut extra.left_out);
    collector.masked.append(&mut extra.masked);
    view.keep_written(collector)?;
    collector.folder(&view.root, DATA)?;
    collector.flush()?;
    Ok(entries)
}
