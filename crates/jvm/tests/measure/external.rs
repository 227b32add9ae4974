//! Tests that are not JUnit's, measured through an executor.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use camino::Utf8PathBuf;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{Engine, Error, TestEnvironment, TestExecutor, TestOutcome, TestStatus};
use tiltyard_supervisor::Ending;

use crate::case::{Case, TWICE};

/// A test is a word for the Java class Words, whose exit status is the verdict.
#[derive(Debug)]
struct WordExecutor {
    tests: &'static [&'static str],
    main: Utf8PathBuf,
    /// If given, the subject that it takes in the place of the environment.
    own_subject: Option<Utf8PathBuf>,
    calls: Mutex<String>,
}

const MAIN: &str = r#"public class Words { public static void main(String[] word) {
    switch (word[0]) {
        case "right": System.exit(p.Subject.twice(3) == 6 ? 0 : 1);
        case "wrong": System.exit(1);
        case "odd": System.exit(p.Subject.one() == 1 ? 0 : 2);
        case "halt": p.Subject.one(); Runtime.getRuntime().halt(0);
    } } }"#;

impl TestExecutor for WordExecutor {
    fn identity(&self) -> String {
        format!("{:?}", self.tests)
    }

    fn tests(&self) -> Result<Vec<String>, Error> {
        Ok(self.tests.iter().map(|&test| test.into()).collect())
    }

    fn prepare(&self, _: &TestEnvironment) -> Result<(), Error> {
        self.calls.lock().unwrap().push('(');
        Ok(())
    }

    fn execute(
        &self,
        environment: &TestEnvironment,
        test: &str,
        limit: Duration,
    ) -> Result<TestOutcome, Error> {
        if test == "refuse" {
            return Err(Error::Measuring("out of order".into()));
        }
        let entries = (self.own_subject.iter()).chain(&environment.classpath);
        let entries = Vec::from_iter(entries.chain([&self.main]).map(|it| it.as_str()));
        let java = Jdk::choose(Some(&environment.java_home))?.command("java");
        let outcome = java
            .args(["-Xint", "-cp", &entries.join(":"), "Words", test])
            .contained(environment.containment.clone().read_only(&self.main))
            .dir(&environment.work)
            .run(limit * 30)?;
        Ok(match outcome.ending {
            Ending::Exited(0) => TestOutcome::Passed,
            Ending::Exited(2) => TestOutcome::Error("no such case".into()),
            other => TestOutcome::Failed(format!("{other} {}", outcome.output.text())),
        })
    }

    fn restore(&self, _: &TestEnvironment) -> Result<(), Error> {
        self.calls.lock().unwrap().push(')');
        Ok(())
    }
}

fn subject() -> Case {
    let case = Case::new(&format!(
        "{TWICE}\npublic static int one() {{ return 1; }}\npublic static int two() {{ return 2; }}"
    ));
    case.build("classes", "Words", MAIN);
    case
}

fn set_executor(
    case: &mut Case,
    tests: &'static [&'static str],
    own_subject: bool,
) -> Arc<WordExecutor> {
    let main = case.subject.classpath[0].clone();
    let words = Arc::new(WordExecutor {
        tests,
        own_subject: own_subject.then(|| main.clone()),
        main,
        calls: Mutex::default(),
    });
    case.suite.executor = Some(words.clone());
    words
}

#[test]
fn an_executors_tests_are_covered_and_kill_and_an_error_kills_nothing() {
    let mut case = subject();
    set_executor(&mut case, &["wrong", "right", "odd"], false);
    let measured = case.measure_with(Engine::Fast);
    let expected = [
        "twice Math killed",
        "twice PrimitiveReturns killed",
        "one PrimitiveReturns survived",
        "two PrimitiveReturns uncovered",
    ];
    assert_eq!(measured.verdicts(), expected, "{:?}", measured.found);
    assert_eq!(measured.broken(), ["wrong"]);
    let found = measured.found;
    assert_eq!(found.coverage.unwrap().covered_lines, [2, 3]);
    let [odd, right, wrong] = &found.tests.unwrap()[..] else {
        panic!()
    };
    assert_eq!(
        (&odd.undecided, wrong.standing),
        (&vec![3], TestStatus::Fails)
    );
    assert_eq!(right.trace.as_ref().unwrap().lines, [2].into());

    let measurer = case.measurer(Engine::Fast);
    let target = measurer.prepare(&case.subject).unwrap();
    let broken = found.stability.unwrap().broken;
    let audited = measurer.audit(&target, &case.suite, &broken, &[0, 3]);
    let verdicts = audited.unwrap().into_iter().map(|it| it.verdict.name());
    assert_eq!(Vec::from_iter(verdicts), ["killed", "uncovered"]);
}

#[test]
fn an_executor_that_prevents_measuring_gives_no_numbers_and_is_restored() {
    let mut case = subject();
    for (tests, own_subject, reason) in [
        (&["right"][..], true, "no test runs the class under test"),
        (&["halt"], false, "was halted or killed"),
        (&["refuse"], false, "out of order"),
        (&["right", "right"], false, "twice"),
    ] {
        let words = set_executor(&mut case, tests, own_subject);
        let found = case.measure_with(Engine::Fast).found;
        assert!(found.coverage.is_none() && found.mutant_results.is_none());
        assert!(found.unmeasured.unwrap().contains(reason), "{reason}");
        assert_eq!(words.calls.lock().unwrap().replace("()", ""), "");
    }
}
