//! Measures a case with JUnit's console launcher and JaCoCo's agent, which share no code with us.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde_json::{Value, json};
use tiltyard_jdk::{Jdk, maven};
use tiltyard_jvm::{Measurement, TestStatus};

use super::case::Case;
use crate::java::{JACOCO_VERSION, JUNIT_CONSOLE, jacoco_agent, java, javac, top_level_classes};
use crate::process::{TIME_LIMIT, succeed};

pub(super) struct StockJunit {
    jdk: Jdk,
    console: Vec<Utf8PathBuf>,
    agent: Utf8PathBuf,
    reporter: Vec<Utf8PathBuf>,
}

/// Whether each test passes, by `class#method(parameters)`.
type Results = BTreeMap<String, bool>;

#[derive(Serialize)]
struct Coverage {
    lines_covered: usize,
    lines_total: usize,
    branches_covered: usize,
    branches_total: usize,
}

impl StockJunit {
    pub(super) fn open(jdk: &Jdk) -> anyhow::Result<Self> {
        Ok(Self {
            jdk: jdk.clone(),
            console: maven::fetch(&[JUNIT_CONSOLE], jdk, || ())?,
            agent: jacoco_agent()?,
            reporter: maven::resolve(
                &format!("org.jacoco:org.jacoco.cli:{JACOCO_VERSION}"),
                jdk,
                || (),
            )?,
        })
    }

    /// Runs the suite until the tests that are left pass, and gives what [`summary_of`] gives.
    pub(super) fn measure(&self, case: &Case) -> anyhow::Result<Value> {
        let scratch = camino_tempfile::tempdir()?;
        let classes = scratch.path().join("classes");
        let entries = [
            &case.subject.classpath[..],
            &self.console,
            &case.suite.classpath,
        ]
        .concat();
        javac(&self.jdk, &case.suite.dir, &entries, &classes)?;
        let select = |class| format!("--select-class={class}");
        let mut chosen = Vec::from_iter(top_level_classes(&classes)?.iter().map(select));
        let classpath = [vec![classes], entries].concat();
        let mut all = Results::new();
        loop {
            let work = camino_tempfile::tempdir_in(scratch.path())?;
            let results = self.launch(&classpath, &chosen, work.path())?;
            all.extend(results.clone());
            if results.values().all(|&passes| passes) {
                let all = all.iter().map(|(test, passes)| (test.as_str(), *passes));
                return Ok(summary(all, &self.coverage(case, work.path())?));
            }
            let passing = results.into_iter().filter(|(_, passes)| *passes);
            chosen = passing
                .map(|(test, _)| format!("--select-method={test}"))
                .collect();
        }
    }

    fn launch(
        &self,
        classpath: &[Utf8PathBuf],
        chosen: &[String],
        work: &Utf8Path,
    ) -> anyhow::Result<Results> {
        let excluded = "org.junit.*:net.bytebuddy.*:org.mockito.*";
        let launcher = java(&self.jdk, classpath)
            .args(["-ea", "-Duser.timezone=UTC"])
            .args(["-Duser.language=en", "-Duser.country=US"])
            .arg(format!("-javaagent:{}=excludes={excluded}", self.agent))
            .args(["org.junit.platform.console.ConsoleLauncher", "execute"])
            .args(["--details=none", "--reports-dir=reports"])
            .arg("--include-classname=.*");
        let output = launcher.args(chosen).dir(work).run(TIME_LIMIT)?.output;
        let mut results = Results::new();
        for engine in ["jupiter", "vintage"] {
            let report = fs::read_to_string(work.join(format!("reports/TEST-junit-{engine}.xml")));
            let report = report.with_context(|| output.text().to_string())?;
            let report = roxmltree::Document::parse(&report)?;
            for test in report
                .descendants()
                .filter(|it| it.has_tag_name("testcase"))
            {
                let class = test.attribute("classname").unwrap_or_default();
                let name = test.attribute("name").unwrap_or_default();
                let method = name.split('[').next().unwrap_or(name);
                let fails = (test.children())
                    .any(|it| it.has_tag_name("failure") || it.has_tag_name("error"));
                *results.entry(format!("{class}#{method}")).or_insert(true) &= !fails;
            }
        }
        Ok(results)
    }

    fn coverage(&self, case: &Case, work: &Utf8Path) -> anyhow::Result<Coverage> {
        let class = case.subject.class.replace('.', "/") + ".class";
        let reporter = java(&self.jdk, &self.reporter)
            .args(["org.jacoco.cli.internal.Main", "report", "jacoco.exec"])
            .args(["--xml", "jacoco.xml", "--classfiles"]);
        succeed(
            &reporter
                .arg(case.subject.classpath[0].join(class))
                .dir(work),
        )?;
        let report = fs::read_to_string(work.join("jacoco.xml"))?;
        let options = roxmltree::ParsingOptions {
            allow_dtd: true,
            ..Default::default()
        };
        let report = roxmltree::Document::parse_with_options(&report, options)?;
        // A counter with nothing to count is left out.
        let count = |kind, share| {
            let mut counters = report.root_element().children();
            let counter = counters.find(|it| it.attribute("type") == Some(kind));
            counter
                .and_then(|it| it.attribute(share))
                .unwrap_or("0")
                .parse::<usize>()
        };
        Ok(Coverage {
            lines_covered: count("LINE", "covered")?,
            lines_total: count("LINE", "covered")? + count("LINE", "missed")?,
            branches_covered: count("BRANCH", "covered")?,
            branches_total: count("BRANCH", "covered")? + count("BRANCH", "missed")?,
        })
    }
}

/// Which tests pass, and the coverage, in one of our own measurements.
pub(super) fn summary_of(found: &Measurement) -> anyhow::Result<Value> {
    let coverage = found
        .coverage
        .as_ref()
        .context("no coverage was measured")?;
    let counts = Coverage {
        lines_covered: coverage.covered_lines.len(),
        lines_total: coverage.lines_total,
        branches_covered: coverage.branches_covered,
        branches_total: coverage.branches_total,
    };
    let tests = found.tests.iter().flatten();
    let results = tests.map(|it| (it.name.as_str(), it.standing == TestStatus::Passes));
    Ok(summary(results, &counts))
}

/// Empty brackets are left out, since only JUnit 5 writes them.
fn summary<'a>(results: impl Iterator<Item = (&'a str, bool)>, coverage: &Coverage) -> Value {
    let results =
        BTreeMap::from_iter(results.map(|(test, passes)| (test.replace("()", ""), passes)));
    json!({ "passes": results, "coverage": coverage })
}
