//! What an organiser would script: one `javac`, five JUnit runs, the last under JaCoCo, and PIT.
//!
//! It gets every fair advantage: Tiltyard's JVM options, no report from JaCoCo, and EvoSuite's
//! suites without their separate class loader, which PIT is several times slower with.

use std::collections::BTreeSet;
use std::fs;

use anyhow::ensure;
use camino::Utf8PathBuf;
use tiltyard_jvm::{ClassUnderTest, Jdk, Suite, maven};

use crate::timed::Metrics;
use crate::tools::{
    CONSOLE, PATIENCE, SHORT_LIVED, files, jacoco_agent, javac, join, remove, succeed, write,
};

pub(super) struct Stock {
    jdk: Jdk,
    class: String,
    dir: Utf8PathBuf,
    classpath: Vec<Utf8PathBuf>,
    tests: Vec<String>,
    uses_jupiter: bool,
    jacoco: Utf8PathBuf,
    pit: Vec<Utf8PathBuf>,
}

impl Stock {
    /// Fetches and copies what it needs, which is not timed.
    pub(super) fn new(
        metrics: &Metrics,
        subject: ClassUnderTest,
        suite: &Suite,
        dir: Utf8PathBuf,
    ) -> anyhow::Result<Self> {
        let jdk = Jdk::at(&metrics.jdk.home)?;
        let classes = metrics
            .tests
            .iter()
            .filter_map(|it| it.split(['#', '$']).next());
        let tests = Vec::from_iter(BTreeSet::from_iter(classes.map(String::from)));
        let mut uses_jupiter = false;
        for file in files(&suite.dir) {
            let ignored = suite
                .ignored
                .iter()
                .any(|name| file.file_name() == Some(name));
            let is_dropped = metrics.compilation.dropped.iter().any(|it| it.file == file);
            if file.extension() != Some("java") || ignored || is_dropped {
                continue;
            }
            let text = String::from_utf8_lossy(&fs::read(suite.dir.join(&file))?).into_owned();
            uses_jupiter |= text.contains("org.junit.jupiter");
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
        let mut pit = resolve(pit)?;
        let mut junit = resolve("junit:junit:4.12")?;
        if uses_jupiter {
            let plugin = maven::fetch(&["org.pitest:pitest-junit5-plugin:1.2.3"], &host, || ())?;
            pit.extend(plugin);
            junit = maven::fetch(&[CONSOLE], &host, || ())?;
        }
        if let Some(files) = &suite.files {
            tiltyard_files::copy(files, &dir)?;
        }
        fs::create_dir_all(&dir)?;
        Ok(Self {
            classpath: [
                vec![dir.join("classes")],
                subject.classpath,
                junit,
                suite.classpath.clone(),
            ]
            .concat(),
            jacoco: jacoco_agent()?,
            pit,
            class: subject.class,
            jdk,
            dir,
            tests,
            uses_jupiter,
        })
    }

    pub(super) fn run(&self) -> anyhow::Result<()> {
        let agent = format!("-javaagent:{}=includes={}", self.jacoco, self.class);
        if !self.compile_and_run(agent)? {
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
    fn compile_and_run(&self, last_option: String) -> anyhow::Result<bool> {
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
        for option in [None, None, None, None, Some(last_option)] {
            let junit = (self.jdk.command("java").args(SHORT_LIVED).args(option)).args([
                "-ea",
                "-Djava.awt.headless=true",
                "-cp",
                &join(&self.classpath, ":"),
            ]);
            let junit = match self.uses_jupiter {
                true => junit
                    .args(["org.junit.platform.console.ConsoleLauncher", "execute"])
                    .arg("--details=summary")
                    .args(self.tests.iter().map(|it| format!("--select-class={it}"))),
                false => junit.arg("org.junit.runner.JUnitCore").args(&self.tests),
            };
            // A failing test is no reason to stop.
            junit.dir(&self.dir).run(PATIENCE)?;
        }
        Ok(true)
    }
}
