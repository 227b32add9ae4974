//! Suites on EvoSuite's real runtime, with a model-written scaffolding of the usual form.

use tiltyard_jdk::Jdk;
use tiltyard_jvm::{Engine, Isolation};

use crate::case::{Case, IMPORTS, fetch, jdk};

const SUBJECT: &str = "static final int[] START = {1};
    public static int twice(int x) { return x + x; }
    public static int sum(int n) { int sum = START[0]; while (n != 0) { sum++; n = less(n); } return sum; }
    static int less(int n) { return n - 1; }
    public static int idle() { return 5; }";

const SCAFFOLDING: &str = "import org.evosuite.runtime.*; import org.evosuite.runtime.sandbox.Sandbox;
    import org.evosuite.runtime.classhandling.*; import org.evosuite.runtime.agent.InstrumentingAgent;
    public class NAME_scaffolding {
      @BeforeClass public static void up() {
        RuntimeSettings.className = \"p.Subject\";
        RuntimeSettings.maxNumberOfIterationsPerLoop = 10000;
        RuntimeSettings.sandboxMode = Sandbox.SandboxMode.RECOMMENDED;
        Sandbox.initializeSecurityManagerForSUT();
        ClassStateSupport.initializeClasses(NAME_scaffolding.class.getClassLoader(), \"p.Subject\");
      }
      @AfterClass public static void down() { Sandbox.resetDefaultSecurityManager(); }
      @Before public void before() {
        Sandbox.goingToExecuteSUTCode();
        org.evosuite.runtime.Runtime.getInstance().resetRuntime();
        InstrumentingAgent.activate();
      }
      @After public void after() {
        ClassResetter.getInstance().setClassLoader(NAME_scaffolding.class.getClassLoader());
        ClassStateSupport.resetClasses(\"p.Subject\");
        Sandbox.doneWithExecutingSUTCode();
        InstrumentingAgent.deactivate();
      }
    }";

fn scaffolded(mut case: Case, name: &str, separate: bool, tests: &str) -> Case {
    let runtime = "org.evosuite:evosuite-standalone-runtime:1.0.6";
    case.suite.classpath = fetch(&[runtime]);
    let class = format!(
        "@org.junit.runner.RunWith(org.evosuite.runtime.EvoRunner.class)
        @org.evosuite.runtime.EvoRunnerParameters(mockJVMNonDeterminism = true, useVFS = true,
            resetStaticState = true, separateClassLoader = {separate})
        public class {name} extends {name}_scaffolding {{ {tests} }}"
    );
    let scaffolding = SCAFFOLDING.replace("NAME", name);
    case.file(
        &format!("p/{name}.java"),
        format!("package p; {IMPORTS} {class}"),
    )
    .file(
        &format!("p/{name}_scaffolding.java"),
        format!("package p; {IMPORTS} {scaffolding}"),
    )
}

#[test]
fn scaffolded_and_plain_classes_mix_on_the_fast_path() {
    let Some(jdk8) = jdk(8) else { return };
    // The first class is scaffolded, so that the probes first run inside EvoSuite's sandbox.
    let case = Case::on(jdk8, SUBJECT).class("B", "@Test public void a() { Subject.idle(); }");
    let case = scaffolded(
        case,
        "A",
        true,
        "@Test(timeout = 4000) public void a() { assertEquals(6, Subject.twice(3)); }",
    );
    // Just under EvoSuite's limit on one jump, and over it for any that a probe might add to `idle`.
    let long = "@Test(timeout = 4000) public void a() { Subject.twice(1); Subject.sum(9990); 
        for (int i = 0; i < 4000; i++) { Subject.idle(); Subject.idle(); Subject.idle(); } }";
    let case = scaffolded(case, "C", true, long);
    let after =
        "@Test public void a() throws Exception { assertTrue(new java.io.File(\".\").canWrite());
        assertSame(D.class.getClassLoader(), Thread.currentThread().getContextClassLoader()); }";
    let measured = case.class("D", after).measure();
    assert_eq!(measured.counts(), [4, 4, 0]);
    assert_eq!(measured.broken(), [""; 0]);
    let alive = [
        "sum Increments survived",
        "sum NegateConditionals survived",
        "sum PrimitiveReturns survived",
        "less PrimitiveReturns survived",
        "idle PrimitiveReturns survived",
    ];
    assert_eq!(measured.alive(), alive);
    assert_eq!(
        measured.found.coverage.as_ref().unwrap().covered_lines,
        [2, 3, 4, 5, 6]
    );
    assert_eq!(
        measured.isolations(),
        [Isolation::LateFork],
        "{:?}",
        measured.found.fallbacks
    );
}

#[test]
fn a_suite_that_attaches_evosuites_agent_gets_fresh_jvms() {
    let Some(jdk8) = jdk(8) else { return };
    let test = "@Test(timeout = 4000) public void a() { assertEquals(6, Subject.twice(3)); }";
    let measured = scaffolded(Case::on(jdk8, crate::case::TWICE), "A", false, test).measure();
    assert_eq!((measured.broken().len(), measured.alive().len()), (0, 0));
    assert_eq!(measured.isolations(), [Isolation::FreshJvm]);
    assert_eq!(
        Vec::from_iter(measured.found.fallbacks.keys()),
        ["the suite attaches an agent to the JVM"]
    );
}

#[test]
fn on_a_jdk_that_evosuite_cannot_use_nothing_is_measured() {
    let modern = Jdk::find(|feature| feature > 8).unwrap();
    let case = scaffolded(
        Case::on(modern, SUBJECT),
        "A",
        true,
        "@Test public void a() {}",
    );
    let measured = case.measure_with(Engine::Fast).found;
    assert!(measured.unmeasured.unwrap().contains("get JDK 8"));
    assert!(measured.stability.is_none());
}
