//! What an organiser would script: one `javac`, five JUnit runs, the last under JaCoCo, and PIT.
//!
//! It gets every fair advantage: Tiltyard's JVM options, no report from JaCoCo, and EvoSuite's
//! suites without their separate class loader, which PIT is several times slower with.

use std::fs;

use anyhow::ensure;
use camino::Utf8PathBuf;
use tiltyard_jdk::{Jdk, maven};
use tiltyard_jvm::{ClassUnderTest, Suite};

use super::metrics::Metrics;
use crate::files::{with_extension, write};
use crate::java::{JUNIT_CONSOLE, JVM_OPTIONS, jacoco_agent, java, javac, join};
use crate::process::{TIME_LIMIT, succeed};

pub(super) struct StockPipeline {
    jdk: Jdk,
    class: String,
    dir: Utf8PathBuf,
    /// What the tests are compiled against.
    libraries: Vec<Utf8PathBuf>,
    test_classes: Vec<String>,
    uses_jupiter: bool,
    jacoco: Utf8PathBuf,
    pit: Vec<Utf8PathBuf>,
}

impl StockPipeline {
    /// Fetches and copies what it needs, which is not timed.
    pub(super) fn new(
        metrics: &Metrics,
        subject: ClassUnderTest,
        suite: &Suite,
        dir: Utf8PathBuf,
    ) -> anyhow::Result<Self> {
        let jdk = Jdk::at(&metrics.java_home)?;
        let mut uses_jupiter = false;
        for file in with_extension(&suite.dir, "java")? {
            let is_ignored = suite.ignored.iter().any(|name| file.ends_with(name));
            if is_ignored || metrics.dropped.contains(&file.to_string()) {
                continue;
            }
            let bytes = fs::read(suite.dir.join(&file))?;
            let text = tiltyard_files::text::lossy(&bytes);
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
            junit = maven::fetch(&[JUNIT_CONSOLE], &host, || ())?;
        }
        if let Some(files) = &suite.files {
            tiltyard_files::copy(files, &dir)?;
        }
        fs::create_dir_all(&dir)?;
        Ok(Self {
            libraries: [subject.classpath, junit, suite.classpath.clone()].concat(),
            jacoco: jacoco_agent()?,
            pit,
            class: subject.class,
            jdk,
            dir,
            test_classes: metrics.test_classes.iter().cloned().collect(),
            uses_jupiter,
        })
    }

    pub(super) fn run(&self) -> anyhow::Result<()> {
        if self.test_classes.is_empty() {
            return Ok(());
        }
        let classes = self.dir.join("classes");
        javac(&self.jdk, &self.dir.join("src"), &self.libraries, &classes)?;
        let classpath = [&[classes], &self.libraries[..]].concat();
        let agent = format!("-javaagent:{}=includes={}", self.jacoco, self.class);
        for option in [None, None, None, None, Some(agent)] {
            let junit = java(&self.jdk, &classpath)
                .args(option)
                .args(["-ea", "-Djava.awt.headless=true"]);
            let junit = match self.uses_jupiter {
                true => junit
                    .args(["org.junit.platform.console.ConsoleLauncher", "execute"])
                    .arg("--details=summary")
                    .args(
                        self.test_classes
                            .iter()
                            .map(|it| format!("--select-class={it}")),
                    ),
                false => junit
                    .arg("org.junit.runner.JUnitCore")
                    .args(&self.test_classes),
            };
            // A failing test is no reason to stop.
            junit.dir(&self.dir).run(TIME_LIMIT)?;
        }

        let options = JVM_OPTIONS.join(",");
        let pit = java(&self.jdk, &self.pit)
            .arg("org.pitest.mutationtest.commandline.MutationCoverageReport")
            .args(["--includeLaunchClasspath=false", "--skipFailingTests=true"])
            .args(["--outputFormats=CSV", "--reportDir=report"])
            .args(["--sourceDirs=src", "--failWhenNoMutations=false"])
            .args(["--targetClasses", &self.class])
            .args(["--targetTests", &self.test_classes.join(",")])
            .args(["--classPath", &join(&classpath, ",")])
            .args(["--mutableCodePaths", &join(&self.libraries, ",")])
            .arg(format!(
                "--jvmArgs={options},-Xmx1g,-Djava.awt.headless=true"
            ));
        let output = succeed(&pit.dir(&self.dir).output_limit(1 << 20))?;
        ensure!(
            output.contains(">> Generated"),
            "PIT judged no mutant:\n{output}"
        );
        Ok(())
    }
}
