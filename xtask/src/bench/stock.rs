//! What an organiser would script: one `javac`, five JUnit runs, the last under JaCoCo, and PIT.
//!
//! It gets every fair advantage: Tiltyard's JVM options, no report from JaCoCo, and EvoSuite's
//! suites without their separate class loader, which PIT is several times slower with.

use std::fs;

use anyhow::ensure;
use camino::Utf8PathBuf;
use tiltyard_jvm::{Jdk, Subject, Suite, maven};

use crate::tools::{PATIENCE, SHORT_LIVED, files, javac, join, remove, succeed, write};

pub(super) struct Stock {
    jdk: Jdk,
    class: String,
    dir: Utf8PathBuf,
    classpath: Vec<Utf8PathBuf>,
    tests: Vec<String>,
    jacoco: Utf8PathBuf,
    pit: Vec<Utf8PathBuf>,
}

impl Stock {
    /// Fetches and copies what it needs, which is not timed.
    pub(super) fn new(
        jdk: Jdk,
        subject: Subject,
        suite: &Suite,
        dir: Utf8PathBuf,
    ) -> anyhow::Result<Self> {
        let mut tests = Vec::new();
        for file in files(&suite.dir) {
            let ignored = suite
                .ignored
                .iter()
                .any(|name| file.file_name() == Some(name));
            if file.extension() != Some("java") || ignored {
                continue;
            }
            let text = String::from_utf8_lossy(&fs::read(suite.dir.join(&file))?).into_owned();
            if text.contains("@Test") {
                let package = text
                    .lines()
                    .find_map(|line| line.strip_prefix("package ")?.split(';').next());
                tests.push(Vec::from_iter(package.into_iter().chain(file.file_stem())).join("."));
            }
            write(
                &dir.join("src").join(file),
                text.replace("separateClassLoader = true", "separateClassLoader = false"),
            )?;
        }
        let host = Jdk::choose(None)?;
        let resolve = |artifact| maven::resolve(artifact, &host, || ());
        // The last PIT that runs on JDK 8.
        let pit = match jdk.feature() {
            8 => "org.pitest:pitest-command-line:1.17.4",
            _ => "org.pitest:pitest-command-line:1.30.2",
        };
        let agent = &resolve("org.jacoco:org.jacoco.agent:0.8.13")?[0];
        fs::create_dir_all(&dir)?;
        succeed(
            &host
                .command("jar")
                .args(["xf", agent.as_str(), "jacocoagent.jar"])
                .dir(&dir),
        )?;
        Ok(Self {
            classpath: [
                vec![dir.join("classes")],
                subject.classpath,
                resolve("junit:junit:4.12")?,
                suite.classpath.clone(),
            ]
            .concat(),
            jacoco: dir.join("jacocoagent.jar"),
            pit: resolve(pit)?,
            class: subject.class,
            jdk,
            dir,
            tests,
        })
    }

    pub(super) fn plain(&self) -> anyhow::Result<()> {
        self.compile_and_run(None).map(drop)
    }

    pub(super) fn full(&self) -> anyhow::Result<()> {
        let agent = format!("-javaagent:{}=includes={}", self.jacoco, self.class);
        if !self.compile_and_run(Some(agent))? {
            return Ok(());
        }
        let pit = (self.jdk.command("java").args(SHORT_LIVED))
            .args(["-cp", &join(&self.pit, ":")])
            .arg("org.pitest.mutationtest.commandline.MutationCoverageReport")
            .args([
                "--includeLaunchClasspath=false",
                "--skipFailingTests=true",
                "--outputFormats=CSV",
            ])
            .args([
                "--reportDir=report",
                "--sourceDirs=src",
                "--failWhenNoMutations=false",
            ])
            .args([
                "--targetClasses",
                &self.class,
                "--targetTests",
                &self.tests.join(","),
            ])
            .args([
                "--classPath",
                &join(&self.classpath, ","),
                "--mutableCodePaths",
                &join(&self.classpath[1..], ","),
            ])
            .arg(format!(
                "--jvmArgs={},-Xmx1g,-Djava.awt.headless=true",
                SHORT_LIVED.join(",")
            ));
        let said = succeed(&pit.dir(&self.dir).output_limit(1 << 20))?;
        ensure!(
            said.contains(">> Generated"),
            "PIT judged no mutant:\n{said}"
        );
        Ok(())
    }

    /// Whether there were tests to run.
    fn compile_and_run(&self, last_option: Option<String>) -> anyhow::Result<bool> {
        if self.tests.is_empty() {
            return Ok(false);
        }
        remove(&self.classpath[0])?;
        succeed(&javac(
            &self.jdk,
            &self.dir.join("src"),
            &self.classpath[1..],
            &self.classpath[0],
        )?)?;
        for option in [None, None, None, None, last_option] {
            let junit = (self.jdk.command("java").args(SHORT_LIVED).args(option))
                .args([
                    "-Djava.awt.headless=true",
                    "-cp",
                    &join(&self.classpath, ":"),
                ])
                .arg("org.junit.runner.JUnitCore");
            // A failing test is no reason to stop.
            junit.args(&self.tests).dir(&self.dir).run(PATIENCE)?;
        }
        Ok(true)
    }
}
