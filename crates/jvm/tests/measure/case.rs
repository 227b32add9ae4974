//! A subject and a suite, written out and measured by both engines.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use tiltyard_jdk::{Jdk, maven};
use tiltyard_jvm::{
    ClassUnderTest, Engine, Isolation, Measurement, Measurer, Mutant, Settings, Suite, Toolkit,
};
use tiltyard_supervisor::{Command, Ending, Layers};

pub(crate) const IMPORTS: &str = "import org.junit.*; import static org.junit.Assert.*;";

pub(crate) const JUPITER: &str =
    "package p; import org.junit.jupiter.api.*; import org.junit.jupiter.params.*;
    import org.junit.jupiter.params.provider.*; import static org.junit.jupiter.api.Assertions.*;";

/// Each holds a JVM or two.
const MOST_MEASURERS: usize = 6;

/// Two lines, two mutants.
pub(crate) const TWICE: &str = "public static int twice(int x) { return x + x; }";

/// The verdicts on [`TWICE`] of a test that calls it and checks nothing.
pub(crate) const SURVIVE: [&str; 2] = ["twice Math survived", "twice PrimitiveReturns survived"];

pub(crate) struct Case {
    pub(crate) dir: Utf8TempDir,
    pub(crate) jdk: Jdk,
    pub(crate) subject: ClassUnderTest,
    pub(crate) suite: Suite,
    pub(crate) settings: Settings,
    /// `KEEPER` lets a test keep notes outside its folders.
    pub(crate) layers: Layers,
}

pub(crate) struct Measured {
    pub(crate) found: Measurement,
    pub(crate) mutants: Vec<Mutant>,
}

/// Says that this test is skipped for want of something, which CI must have.
pub(crate) fn skip(needs: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI must have {needs}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    writeln!(std::io::stderr(), "skipped {test}: it needs {needs}").unwrap();
}

pub(crate) fn jdk(release: u32) -> Option<Jdk> {
    let found = Jdk::find(|feature| feature == release);
    if found.is_none() {
        skip(&format!("a JDK {release}"));
    }
    found
}

pub(crate) fn fetch(coordinates: &[&str]) -> Vec<Utf8PathBuf> {
    maven::fetch(coordinates, &Jdk::choose(None).unwrap(), || ()).unwrap()
}

impl Case {
    /// The class under test is `p.ClassUnderTest`, with these members.
    pub(crate) fn new(members: &str) -> Self {
        Self::on(Jdk::choose(None).unwrap(), members)
    }

    pub(crate) fn on(jdk: Jdk, members: &str) -> Self {
        let dir = camino_tempfile::Builder::new()
            .prefix("café au lait ")
            .tempdir()
            .unwrap();
        let settings = Settings {
            heap_mib: 128,
            test_limit: Duration::from_secs(2),
            mutant_limit: Duration::from_secs(2),
            ..Settings::default()
        };
        let case = Self {
            subject: ClassUnderTest::new("p.Subject", vec![dir.path().join("classes")]),
            settings,
            layers: Layers::ALL,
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
        let file = self.dir.path().join(format!("{name}.java"));
        let out = self.dir.path().join(folder);
        fs::write(&file, source).unwrap();
        fs::create_dir_all(&out).unwrap();
        self.run(
            "javac",
            &["-cp", out.as_str(), "-d", out.as_str(), file.as_str()],
        );
        out
    }

    /// Runs one of the JDK's programs in the case's folder.
    pub(crate) fn run(&self, program: &str, arguments: &[&str]) {
        let command: Command = self.jdk.command(program).arg("-J-XX:TieredStopAtLevel=1");
        let outcome = command
            .args(arguments)
            .dir(self.dir.path())
            .run(Duration::from_secs(120))
            .unwrap();
        assert_eq!(
            outcome.ending,
            Ending::Exited(0),
            "{}",
            outcome.output.text()
        );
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

    /// Tests with the same settings share a measurer, and so its warm compiler.
    pub(crate) fn measurer(&self, engine: Engine) -> Arc<Measurer> {
        static MEASURERS: LazyLock<Mutex<HashMap<String, Arc<Measurer>>>> =
            LazyLock::new(Mutex::default);
        let mut settings = self.settings.clone();
        settings.engine = engine;
        let key = format!("{} {settings:?} {:?}", self.jdk.home(), self.layers);
        let mut measurers = MEASURERS.lock().unwrap();
        if measurers.len() >= MOST_MEASURERS && !measurers.contains_key(&key) {
            measurers.retain(|_, measurer| Arc::strong_count(measurer) > 1);
        }
        let open = || {
            let toolkit = Toolkit::obtain(Some(&self.jdk), || ()).unwrap();
            let measurer = Measurer::open(toolkit, Some(self.jdk.clone()), settings).unwrap();
            Arc::new(measurer.with_layers(self.layers))
        };
        measurers.entry(key).or_insert_with(open).clone()
    }

    pub(crate) fn measure_with(&self, engine: Engine) -> Measured {
        let measurer = self.measurer(engine);
        let target = measurer.prepare(&self.subject).unwrap();
        Measured {
            found: measurer.measure(&target, &self.suite).unwrap(),
            mutants: target.mutants().to_vec(),
        }
    }

    /// Measures with both engines, which must agree.
    pub(crate) fn measure(&self) -> Measured {
        let fast = self.measure_with(Engine::Fast);
        let reference = self.measure_with(Engine::Reference);
        assert_eq!(fast.found.unmeasured, None);
        assert_eq!(reference.found.unmeasured, None);
        assert_eq!(fast.counts(), reference.counts());
        assert_eq!(fast.broken(), reference.broken());
        assert_eq!(fast.faults(), reference.faults());
        assert_eq!(fast.killers(), reference.killers());
        assert_eq!(fast.found.coverage, reference.found.coverage);
        assert_eq!(fast.found.tests, reference.found.tests);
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

    pub(crate) fn faults(&self) -> Vec<&str> {
        let failing = self.found.faults.as_ref().unwrap().iter();
        failing
            .map(|test| test.test.trim_start_matches("p."))
            .collect()
    }

    /// By mutant, with a full matrix.
    pub(crate) fn killers(&self) -> Vec<String> {
        let results = self.found.mutant_results.iter().flatten();
        results
            .map(|result| result.killers.join(" ").replace("p.T#", ""))
            .collect()
    }

    /// Every mutant, as `method operator verdict`.
    pub(crate) fn verdicts(&self) -> Vec<String> {
        let judged = self
            .mutants
            .iter()
            .zip(self.found.mutant_results.iter().flatten());
        judged
            .map(|(mutant, result)| {
                let operator = mutant.operator.replace("Mutator", "");
                format!("{} {operator} {}", mutant.method, result.verdict.name())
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
            .mutant_results
            .iter()
            .flatten()
            .filter_map(|j| j.isolation)
            .collect();
        used.sort();
        used.dedup();
        used
    }
}
