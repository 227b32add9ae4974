//! Validating a project: its rules, and that its reference inputs give C everywhere.

use std::collections::HashMap;
use std::time::Instant;

use camino::Utf8Path;
use tiltyard_driver::parallel::stage;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{ClassUnderTest, CoverageRequest, Suite};
use tiltyard_results::{Event, Progress};

use crate::error::unless_interrupted;
use crate::finding::Finding;
use crate::project::{JdkChoice, Project, Snippet, warn_of_skipped};
use crate::values::{test, write_class};
use crate::{Error, Options, Verdict, table};

const PSEUDO_TOOL: &str = "SnippetInputChecker";
const REFERENCE: &str = "tiltyard.snippets.Reference";
const TESTS: &str = "ReferenceTest";

/// The outcome for a project that breaks no rule.
#[derive(Debug)]
pub struct Checked {
    /// Its name.
    pub project: String,
    /// The snippets whose reference inputs give C.
    pub covered: usize,
    /// Those that have none, or that this machine cannot run.
    pub skipped: usize,
}

/// Fails with every violation, if the project has any. With `out`, the reference inputs' results are
/// written there as if they were a tool's.
pub fn check(
    options: &Options,
    out: Option<&Utf8Path>,
    progress: Progress<'_>,
) -> Result<Checked, Error> {
    let java = match &options.jdk {
        Some(jdk) => JdkChoice::Named(jdk.clone()),
        None => JdkChoice::AtLeast(Jdk::choose(None)?),
    };
    let project = Project::open(options, java, None, progress)?;
    let mut due = Vec::new();
    let mut skipped = Vec::new();
    for snippet in project.select(options.filter.as_deref())? {
        match (&snippet.skip_reason, &snippet.factory) {
            (Some(skip_reason), _) => skipped.push((snippet, &skip_reason[..])),
            (_, None) => skipped.push((snippet, "their containers name no inputFactoryContainer")),
            (None, Some(factory)) => due.push((snippet, &factory[..])),
        }
    }
    let skipped = warn_of_skipped(skipped, progress);
    let due = count_inputs(&project, &due)?;
    let run = |inputs: &Inputs<'_>| -> Result<_, Error> {
        let Inputs { factory, count, .. } = inputs;
        let result = match count.parse() {
            Ok(count) => unless_interrupted(try_inputs(&project, inputs, count, progress))?
                .map_err(|cause| format!("it could not be measured: {cause}")),
            Err(_) => Err(format!(
                "its inputs must be made without fault, and in {factory} {count}"
            )),
        };
        Ok((result, None))
    };
    let title = "running the reference inputs";
    let name = |inputs: &Inputs<'_>| inputs.snippet.id.clone();
    let results = stage(title, &due, options.measuring_jobs(), progress, name, run)?;

    let mut findings = Vec::new();
    let mut violations = Vec::new();
    for (Inputs { snippet, .. }, result) in due.iter().zip(results) {
        let rule = match &result {
            Ok(finding) => shortfall(finding),
            Err(rule) => Some(rule.clone()),
        };
        if let Some(rule) = rule {
            violations.push(project.violation(snippet, format!("{}: {rule}", snippet.id)));
        }
        findings.extend(result.ok());
    }
    let covered = findings.len();
    if let Some(out) = out {
        let dir = table::folder(out, &project.name, PSEUDO_TOOL, "manual");
        table::write(&dir, PSEUDO_TOOL, "manual", findings, true)?;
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

/// A snippet's reference inputs.
struct Inputs<'a> {
    snippet: &'a Snippet,
    /// The class that makes them.
    factory: &'a str,
    /// Their number, or else what went wrong in making them.
    count: String,
}

/// Counts the inputs of all snippets in one JVM. Each count comes back as a test's failure message.
fn count_inputs<'a>(
    project: &Project,
    due: &[(&'a Snippet, &'a str)],
) -> Result<Vec<Inputs<'a>>, Error> {
    let dir = project.measurer.scratch()?;
    let each = due.iter().enumerate().map(|(place, (snippet, factory))| {
        let name = &snippet.method().name;
        let parameters = snippet.parameters.len();
        let call = format!("{REFERENCE}.count(\"{factory}\", \"{name}\", {parameters});");
        test(&format!("n{place}"), &call)
    });
    write_class(dir.path(), "", TESTS, &each.collect::<String>())?;
    let libraries = &project.libraries;
    let classpath = [vec![project.whole()], libraries.classpath(&libraries.dir)].concat();
    let subject = ClassUnderTest::new(REFERENCE, classpath);
    let mut request = CoverageRequest::new(subject, Vec::new());
    request.natives = libraries.natives();
    let failures = project
        .measurer
        .cover(&request, &Suite::new(dir.path()))?
        .failures;
    let mut said: HashMap<_, _> = failures
        .into_iter()
        .map(|failure| (failure.test, failure.reason))
        .collect();
    let lost =
        || Error::Refused("the reference inputs could not be counted; split the project".into());
    let inputs = |(place, &(snippet, factory))| {
        let count = said.remove(&format!("{TESTS}#n{place}")).ok_or_else(lost)?;
        Ok(Inputs {
            snippet,
            factory,
            count,
        })
    };
    due.iter().enumerate().map(inputs).collect()
}

/// Runs the inputs on the snippet as a tool gets it, which shows that a tool could do as well.
fn try_inputs(
    project: &Project,
    Inputs {
        snippet, factory, ..
    }: &Inputs<'_>,
    size: usize,
    progress: Progress<'_>,
) -> Result<Finding, Error> {
    let start = Instant::now();
    let dir = project.measurer.scratch()?;
    let class = &snippet.class;
    let name = &snippet.method().name;
    let each = (0..size).map(|index| {
        let call = format!("{REFERENCE}.call(\"{class}\", \"{factory}\", \"{name}\", {index});");
        test(&format!("input{}", index + 1), &call)
    });
    write_class(dir.path(), "", TESTS, &each.collect::<String>())?;
    let isolated = project.isolate(snippet)?;
    let suite = Suite::new(dir.path());
    let (mut finding, failures) =
        project.measure(snippet, &isolated, &suite, &[project.whole()])?;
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

/// The rule that is broken, if the inputs cover less than the snippet requires.
fn shortfall(finding: &Finding) -> Option<String> {
    let (coverage, required) = finding
        .coverage
        .zip(finding.required)
        .filter(|_| finding.verdict != Verdict::Covered)?;
    let missed = finding.code.iter().flat_map(|declaration| {
        declaration
            .missed
            .iter()
            .map(|line| format!("{}:{line}", declaration.file))
    });
    Some(format!(
        "its inputs must cover the required {required:.2}%, and cover {coverage:.2}%; add inputs that reach {}, or require less",
        Vec::from_iter(missed).join(", ")
    ))
}
