//! Scores near zero that may be due to how a tool was entered, and must not pass unnoticed.

use std::collections::BTreeMap;
use tiltyard_jvm::{Compilation, DroppedFile, Measurement};
use tiltyard_results::RunDir;
use tiltyard_supervisor::Layers;

use crate::{Event, Progress};

/// The first test that is broken for want of a file that it was not given, or of `/tmp`.
pub(super) fn about_refused_paths(measurement: &Measurement) -> Option<String> {
    let broken = &measurement.stability.as_ref()?.broken;
    let is_denied =
        |reason: &str| reason.contains("Permission denied") || reason.contains("AccessDenied");
    let has_tmp = || Layers::from_env().is_ok_and(Layers::has_mounts);
    let denied = broken
        .iter()
        .find(|it| is_denied(&it.reason) && it.refused_path().is_none());
    if let Some(denied) = denied.filter(|_| !has_tmp()) {
        let test = denied.test.replace(char::is_control, " ");
        return Some(format!(
            "{test} was denied a file; if that is in /tmp, allow user namespaces, and measure again"
        ));
    }
    let (test, path) = broken
        .iter()
        .find_map(|it| Some((&it.test, it.refused_path()?)))?;
    let said = format!(
        "{test} is not let open {path}; if it may read that, name it in the tool's `mounts`"
    );
    Some(said.replace(char::is_control, " "))
}

/// What compiled of one run.
pub(super) struct CompiledRun<'a> {
    pub(super) tool: &'a str,
    pub(super) run: &'a RunDir,
    pub(super) compilation: Compilation,
}

/// Warns once for each tool of whose runs nothing compiled, or that has tests which we do not run.
pub(super) fn about_dropped_files(runs: &[CompiledRun<'_>], progress: Progress<'_>) {
    let mut by_tool: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for run in runs {
        by_tool.entry(run.tool).or_default().push(run);
    }
    for (tool, runs) in by_tool {
        let example = |wanted: fn(&DroppedFile) -> bool| {
            runs.iter().find_map(|compiled| {
                let file = compiled.compilation.dropped.iter().find(|it| wanted(it))?;
                let reason = file.messages.first()?.lines().next()?;
                let said = format!("{} of {}: {reason}", file.file, compiled.run.name());
                Some(said.replace(char::is_control, " "))
            })
        };
        let any_compiled = runs
            .iter()
            .any(|it| it.compilation.test_classes > it.compilation.uncompilable);
        let warning = match example(|it| it.is_unsupported) {
            Some(file) => Some(format!("tests of `{tool}` were dropped, such as {file}")),
            None if any_compiled => None,
            None => example(|_| true).map(|file| {
                format!(
                    "nothing of `{tool}` compiled in {} run(s); check that it has its dependencies. {file}",
                    runs.len()
                )
            }),
        };
        warning.inspect(|warning| progress(Event::Warning(warning)));
    }
}
