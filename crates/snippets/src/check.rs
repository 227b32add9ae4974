//! Validating a project: its rules, and that its reference inputs give C everywhere.

use std::collections::HashMap;
use std::time::Instant;

use camino::Utf8Path;
use tiltyard_contest::{Event, Progress};
use tiltyard_jvm::{ClassUnderTest, CoverageRequest, Jdk, Suite};

use crate::finding::Finding;
use crate::options::{spare, stage};
use crate::project::{Java, Project, Snippet, tell_skipped};
use crate::values::{test, write_class};
use crate::{Error, Options, Verdict, Violation, table};

const PSEUDO_TOOL: &str = "SnippetInputChecker";
const REFERENCE: &str = "tiltyard.snippets.Reference";
const TESTS: &str = "ReferenceTest";

/// What a sound project has.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked {
    /// Its name.
    pub project: String,
    /// The snippets whose reference inputs give C.
    pub covered: usize,
    /// Those that have none, or that this machine cannot run.
    pub skipped: usize,
}

/// Fails with every violation, unless the project is sound. `out` gets the inputs' results as a tool's.
pub fn check(
    options: &Options,
    out: Option<&Utf8Path>,
    progress: Progress<'_>,
) -> Result<Checked, Error> {
    let java = options.jdk.clone().map_or_else(
        || Jdk::choose(None).map(Java::AtLeast),
        |jdk| Ok(Java::Named(jdk)),
    )?;
    let project = Project::open(options, java, None, progress)?;
    let (mut due, mut skipped) = (Vec::new(), Vec::new());
    for snippet in project.select(options.filter.as_deref())? {
        match (&snippet.obstacle, &snippet.factory) {
            (Some(obstacle), _) => skipped.push((snippet, &obstacle[..])),
            (_, None) => skipped.push((snippet, "their containers name no inputFactoryContainer")),
            (None, Some(factory)) => due.push((snippet, &factory[..])),
        }
    }
    let skipped = tell_skipped(skipped, progress);
    let due = Vec::from_iter(due.iter().copied().zip(count(&project, &due)?));
    let results = stage(
        "running the reference inputs",
        &due,
        (options.measuring_jobs(), progress),
        |((snippet, _), _)| snippet.id.clone(),
        |((snippet, factory), size)| {
            let result = match size.parse() {
                Ok(size) => spare(try_inputs(&project, snippet, factory, size, progress))?
                    .map_err(|cause| format!("it could not be measured: {cause}")),
                Err(_) => Err(format!(
                    "its inputs must be made without fault, and in {factory} {size}"
                )),
            };
            Ok((result, None))
        },
    )?;

    let (mut findings, mut violations) = (Vec::new(), Vec::new());
    for (((snippet, _), _), result) in due.iter().zip(results) {
        let rule = result
            .as_ref()
            .map_or_else(|rule| Some(rule.clone()), shortfall);
        let (span, named) = (
            snippet.method(),
            rule.map(|rule| format!("{}: {rule}", snippet.id)),
        );
        violations.extend(named.map(|rule| {
            Violation::new(
                &project.sources[span.file].path,
                Some(*span.lines.start()),
                rule,
            )
        }));
        findings.extend(result.ok());
    }
    let covered = findings.len();
    if let Some(out) = out {
        table::write(
            &table::folder(out, &project.name, PSEUDO_TOOL, "manual"),
            (PSEUDO_TOOL, "manual"),
            findings,
            true,
        )?;
    }
    if !violations.is_empty() {
        return Err(Error::violations(&project.name, violations));
    }
    Ok(Checked {
        project: project.name.clone(),
        covered,
        skipped,
    })
}

/// For each snippet, the number of its inputs, or what went wrong in making them.
fn count(project: &Project, due: &[(&Snippet, &str)]) -> Result<Vec<String>, Error> {
    let dir = project.lab.scratch()?;
    let each = due.iter().enumerate().map(|(place, (snippet, factory))| {
        let (name, parameters) = (&snippet.method().name, snippet.parameters.len());
        test(
            &format!("n{place}"),
            &format!("{REFERENCE}.count(\"{factory}\", \"{name}\", {parameters});"),
        )
    });
    write_class(dir.path(), "", TESTS, &each.collect::<String>())?;
    let libraries = &project.libraries;
    let subject = ClassUnderTest::new(
        REFERENCE,
        [vec![project.whole()], libraries.classpath(&libraries.dir)].concat(),
    );
    let mut watch = CoverageRequest::new(subject, Vec::new());
    watch.natives = libraries.natives(&libraries.dir);
    let failures = project.lab.cover(&watch, &Suite::new(dir.path()))?.failures;
    let mut said: HashMap<_, _> = failures
        .into_iter()
        .map(|failure| (failure.test, failure.reason))
        .collect();
    let lost =
        || Error::Refused("the reference inputs could not be counted; split the project".into());
    (0..due.len())
        .map(|place| said.remove(&format!("{TESTS}#n{place}")).ok_or_else(lost))
        .collect()
}

/// On the snippet as a tool gets it, which shows that a tool could do as well.
fn try_inputs(
    project: &Project,
    snippet: &Snippet,
    factory: &str,
    size: usize,
    progress: Progress<'_>,
) -> Result<Finding, Error> {
    let (start, dir) = (Instant::now(), project.lab.scratch()?);
    let (class, name) = (&snippet.class, &snippet.method().name);
    let each = (0..size).map(|index| {
        test(
            &format!("input{}", index + 1),
            &format!("{REFERENCE}.call(\"{class}\", \"{factory}\", \"{name}\", {index});"),
        )
    });
    write_class(dir.path(), "", TESTS, &each.collect::<String>())?;
    let isolated = project.isolate(snippet)?;
    let (mut finding, failures) = project.measure(
        snippet,
        &isolated,
        &Suite::new(dir.path()),
        &[project.whole()],
    )?;
    finding.duration_ms = start.elapsed().as_millis().try_into().ok();
    for failure in failures {
        let input = failure.test.rsplit("input").next().unwrap_or_default();
        let remark = format!("input {input}: {}", failure.reason);
        // An input cannot declare that it ends the JVM.
        if !failure.reason.starts_with("the JVM") {
            progress(Event::Warning(&format!("{}, {remark}", snippet.id)));
        }
        finding.remark(remark);
    }
    Ok(finding)
}

fn shortfall(finding: &Finding) -> Option<String> {
    let (coverage, required) = finding
        .coverage
        .zip(finding.required)
        .filter(|_| finding.verdict != Verdict::Covered)?;
    let missed = finding.code.iter().flat_map(|part| {
        part.missed
            .iter()
            .map(|line| format!("{}:{line}", part.file))
    });
    Some(format!(
        "its inputs must cover the required {required:.2}%, and cover {coverage:.2}%; add inputs that reach {}, or require less",
        Vec::from_iter(missed).join(", ")
    ))
}
