//! A subject and a suite, written out and measured by both engines.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::Duration;

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use tiltyard_jvm::{
    Engine, Isolation, Jdk, Lab, Measurement, Mutant, Settings, Subject, Suite, Toolkit,
};
use tiltyard_supervisor::{Command, Ending};

pub(crate) const IMPORTS: &str = "import org.junit.*; import static org.junit.Assert.*;";

/// Two lines, two mutants.
pub(crate) const TWICE: &str = "public static int twice(int x) { return x + x; }";

pub(crate) struct Case {
    pub(crate) dir: Utf8TempDir,
    pub(crate) jdk: Jdk,
    pub(crate) suite: Suite,
}

pub(crate) struct Measured {
    pub(crate) found: Measurement,
    mutants: Vec<Mutant>,
}

/// A JDK of this release. Without one the test says that it is skipped, except in CI.
pub(crate) fn jdk(release: u32) -> Option<Jdk> {
    let found = Jdk::find(|feature| feature == release);
    if found.is_none() {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI must have a JDK {release}"
        );
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        writeln!(
            std::io::stderr(),
            "skipped {test}: it needs a JDK {release}"
        )
        .unwrap();
    }
    found
}

/// Tests that overlap share warm compilers.
pub(crate) fn lab(jdk: &Jdk, engine: Engine) -> Arc<Lab> {
    static LABS: LazyLock<Mutex<HashMap<String, Weak<Lab>>>> = LazyLock::new(Mutex::default);
    let mut labs = LABS.lock().unwrap();
    let slot = labs
        .entry(format!("{} {engine:?}", jdk.home()))
        .or_default();
    slot.upgrade().unwrap_or_else(|| {
        let mut settings = Settings::default();
        (settings.engine, settings.heap_mib) = (engine, 128);
        (settings.test_limit, settings.mutant_limit) =
            (Duration::from_secs(2), Duration::from_secs(2));
        let toolkit = Toolkit::obtain(Some(jdk), || ()).unwrap();
        let lab = Arc::new(Lab::open(toolkit, Some(jdk.clone()), settings).unwrap());
        *slot = Arc::downgrade(&lab);
        lab
    })
}

impl Case {
    /// The class under test is `p.Subject`, with these members.
    pub(crate) fn new(members: &str) -> Self {
        Self::on(Jdk::choose(None).unwrap(), members)
    }

    pub(crate) fn on(jdk: Jdk, members: &str) -> Self {
        let dir = camino_tempfile::Builder::new()
            .prefix("café au lait ")
            .tempdir()
            .unwrap();
        let case = Self {
            suite: Suite::new(dir.path().join("tests")),
            dir,
            jdk,
        };
        case.build(
            "classes",
            "Subject",
            &format!("package p; public class Subject {{\n{members}\n}}"),
        );
        case
    }

    /// Compiles one source file into a folder of this case, and returns the folder.
    pub(crate) fn build(&self, folder: &str, name: &str, source: &str) -> Utf8PathBuf {
        let (file, out) = (
            self.dir.path().join(format!("{name}.java")),
            self.dir.path().join(folder),
        );
        fs::write(&file, source).unwrap();
        fs::create_dir_all(&out).unwrap();
        let javac: Command = self.jdk.command("javac").args([
            "-J-XX:TieredStopAtLevel=1",
            "-d",
            out.as_str(),
            file.as_str(),
        ]);
        let outcome = javac.run(Duration::from_secs(120)).unwrap();
        assert_eq!(
            outcome.ending,
            Ending::Exited(0),
            "{}",
            outcome.output.text()
        );
        out
    }

    pub(crate) fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.suite.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Adds a test class whose methods run in the order of their names.
    pub(crate) fn class(self, name: &str, members: &str) -> Self {
        let order = "@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)";
        let source = format!("package p; {IMPORTS} {order} public class {name} {{\n{members}\n}}");
        self.file(&format!("p/{name}.java"), source)
    }

    pub(crate) fn subject(&self) -> Subject {
        Subject::new("p.Subject", vec![self.dir.path().join("classes")])
    }

    pub(crate) fn measure_with(&self, engine: Engine) -> Measured {
        let lab = lab(&self.jdk, engine);
        let target = lab.prepare(&self.subject()).unwrap();
        Measured {
            found: lab.measure(&target, &self.suite).unwrap(),
            mutants: target.mutants().to_vec(),
        }
    }

    /// Measures with both engines, which must agree.
    pub(crate) fn measure(&self) -> Measured {
        let _warm = [Engine::Fast, Engine::Reference].map(|engine| lab(&self.jdk, engine));
        let [fast, reference] =
            [Engine::Fast, Engine::Reference].map(|engine| self.measure_with(engine));
        assert_eq!(
            (&fast.found.unmeasured, &reference.found.unmeasured),
            (&None, &None)
        );
        assert_eq!(
            fast.found.engine,
            Engine::Fast,
            "{:?}",
            fast.found.fallbacks
        );
        assert_eq!(fast.counts(), reference.counts());
        assert_eq!(fast.broken(), reference.broken());
        assert_eq!(fast.found.coverage, reference.found.coverage);
        assert_eq!(
            fast.alive(),
            reference.alive(),
            "{:?}",
            fast.found.fallbacks
        );
        fast
    }
}

impl Measured {
    /// Tests, test classes and uncompilable test classes.
    pub(crate) fn counts(&self) -> [usize; 3] {
        let compilation = self.found.compilation.as_ref().unwrap();
        [
            compilation.tests,
            compilation.test_classes,
            compilation.uncompilable,
        ]
    }

    pub(crate) fn dropped(&self) -> Vec<(&str, String)> {
        let dropped = &self.found.compilation.as_ref().unwrap().dropped;
        dropped
            .iter()
            .map(|file| (file.file.as_str(), file.messages.join("\n")))
            .collect()
    }

    pub(crate) fn broken(&self) -> Vec<&str> {
        let broken = &self.found.stability.as_ref().unwrap().broken;
        let mut names: Vec<_> = broken
            .iter()
            .map(|broken| broken.test.trim_start_matches("p."))
            .collect();
        names.sort_unstable();
        names
    }

    /// Every mutant, as `method operator verdict`.
    pub(crate) fn verdicts(&self) -> Vec<String> {
        let judged = self
            .mutants
            .iter()
            .zip(self.found.judgements.as_ref().unwrap());
        judged
            .map(|(mutant, judgement)| {
                let operator = mutant.operator.replace("Mutator", "");
                format!("{} {operator} {}", mutant.method, judgement.verdict.name())
            })
            .collect()
    }

    pub(crate) fn alive(&self) -> Vec<String> {
        let mut verdicts = self.verdicts();
        verdicts
            .retain(|verdict| verdict.ends_with(" survived") || verdict.ends_with(" uncovered"));
        verdicts
    }

    /// The ways in which the fast engine kept mutants apart.
    pub(crate) fn isolations(&self) -> Vec<Isolation> {
        let mut used: Vec<_> = self
            .found
            .judgements
            .iter()
            .flatten()
            .filter_map(|j| j.isolation)
            .collect();
        used.sort();
        used.dedup();
        used
    }
}
