//! What JUnit's console launcher and JaCoCo's agent say of a case. They share no code with us.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};
use tiltyard_jvm::{Jdk, Measurement, TestStatus, maven};

use super::Case;
use crate::tools::{
    CONSOLE, JACOCO, PATIENCE, SHORT_LIVED, files, jacoco_agent, javac, join, succeed,
};

pub(super) struct Oracle {
    jdk: Jdk,
    console: Vec<Utf8PathBuf>,
    agent: Utf8PathBuf,
    reporter: Vec<Utf8PathBuf>,
}

/// Whether each test passes, by `class#method(parameters)`.
type Results = BTreeMap<String, bool>;

impl Oracle {
    pub(super) fn open(jdk: &Jdk) -> anyhow::Result<Self> {
        Ok(Self {
            jdk: jdk.clone(),
            console: maven::fetch(&[CONSOLE], jdk, || ())?,
            agent: jacoco_agent()?,
            reporter: maven::resolve(&format!("org.jacoco:org.jacoco.cli:{JACOCO}"), jdk, || ())?,
        })
    }

    /// Runs the suite until the tests that are left pass, and gives what [`ours`] gives.
    pub(super) fn ask(&self, case: &Case) -> anyhow::Result<Value> {
        let scratch = camino_tempfile::tempdir()?;
        let classes = scratch.path().join("classes");
        let entries = [
            &case.subject.classpath[..],
            &self.console,
            &case.suite.classpath,
        ]
        .concat();
        succeed(&javac(&self.jdk, &case.suite.dir, &entries, &classes)?)?;
        let mut names = files(&classes);
        names.retain(|file| !file.as_str().contains('$'));
        let class = |file: &Utf8PathBuf| file.with_extension("").as_str().replace('/', ".");
        let mut chosen = Vec::from_iter(
            names
                .iter()
                .map(|it| format!("--select-class={}", class(it))),
        );
        let classpath = format!("{classes}:{}", join(&entries, ":"));
        let mut all = Results::new();
        loop {
            let work = camino_tempfile::tempdir_in(scratch.path())?;
            let results = self.launch(&classpath, &chosen, work.path())?;
            all.extend(results.clone());
            if results.values().all(|&passes| passes) {
                let all = all.iter().map(|(test, passes)| (test.as_str(), *passes));
                return Ok(summary(all, self.count(case, work.path())?));
            }
            let passing = results.into_iter().filter(|(_, passes)| *passes);
            chosen = passing
                .map(|(test, _)| format!("--select-method={test}"))
                .collect();
        }
    }

    fn launch(
        &self,
        classpath: &str,
        chosen: &[String],
        work: &Utf8Path,
    ) -> anyhow::Result<Results> {
        let java = (self.jdk.command("java").args(SHORT_LIVED))
            .args([
                "-ea",
                "-Duser.timezone=UTC",
                "-Duser.language=en",
                "-Duser.country=US",
            ])
            .arg(format!(
                "-javaagent:{}=excludes=org.junit.*:net.bytebuddy.*:org.mockito.*",
                self.agent
            ))
            .args([
                "-cp",
                classpath,
                "org.junit.platform.console.ConsoleLauncher",
            ])
            .args([
                "execute",
                "--details=none",
                "--reports-dir=reports",
                "--include-classname=.*",
            ]);
        let said = java.args(chosen).dir(work).run(PATIENCE)?.output;
        let mut results = Results::new();
        for engine in ["jupiter", "vintage"] {
            let report = fs::read_to_string(work.join(format!("reports/TEST-junit-{engine}.xml")));
            let report = report.with_context(|| said.text().to_string())?;
            let report = roxmltree::Document::parse(&report)?;
            for test in report
                .descendants()
                .filter(|it| it.has_tag_name("testcase"))
            {
                let [class, name] =
                    ["classname", "name"].map(|it| test.attribute(it).unwrap_or_default());
                let method = name.split('[').next().unwrap_or(name);
                let fails = (test.children())
                    .any(|it| it.has_tag_name("failure") || it.has_tag_name("error"));
                *results.entry(format!("{class}#{method}")).or_insert(true) &= !fails;
            }
        }
        Ok(results)
    }

    /// Covered lines, all lines, covered branches and all branches.
    fn count(&self, case: &Case, work: &Utf8Path) -> anyhow::Result<[usize; 4]> {
        let class = case.subject.class.replace('.', "/") + ".class";
        let java = (self.jdk.command("java").args(SHORT_LIVED))
            .args([
                "-cp",
                &join(&self.reporter, ":"),
                "org.jacoco.cli.internal.Main",
            ])
            .args([
                "report",
                "jacoco.exec",
                "--xml",
                "jacoco.xml",
                "--classfiles",
            ]);
        succeed(&java.arg(case.subject.classpath[0].join(class)).dir(work))?;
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
        let [lines, branches] = [count("LINE", "covered")?, count("BRANCH", "covered")?];
        let missed = [count("LINE", "missed")?, count("BRANCH", "missed")?];
        Ok([lines, lines + missed[0], branches, branches + missed[1]])
    }
}

/// The same of one of our measurements.
pub(super) fn ours(found: &Measurement) -> anyhow::Result<Value> {
    let coverage = found
        .coverage
        .as_ref()
        .context("no coverage was measured")?;
    let counts = [
        coverage.covered_lines.len(),
        coverage.lines_total,
        coverage.branches_covered,
        coverage.branches_total,
    ];
    let tests = found.tests.iter().flatten();
    let results = tests.map(|it| (it.name.as_str(), it.standing == TestStatus::Passes));
    Ok(summary(results, counts))
}

/// Empty brackets are left out, since only JUnit 5 writes them.
fn summary<'a>(results: impl Iterator<Item = (&'a str, bool)>, coverage: [usize; 4]) -> Value {
    let results =
        BTreeMap::from_iter(results.map(|(test, passes)| (test.replace("()", ""), passes)));
    json!({ "passes": results, "lines and branches": coverage })
}
