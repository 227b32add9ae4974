//! Forks JVMs many times on a busy machine, and looks for crashes, hangs and stray processes.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{ClassUnderTest, Isolation, Measurer, Settings, Suite, Toolkit, Verdict};

use crate::files::write;
use crate::java::javac;
use crate::process::find_running;

const METHODS: usize = 250;

/// The JVM is forked while threads start, end, allocate and wait, and while classes are compiled.
const TESTS: &str = "import java.util.concurrent.*; import org.junit.*;
public class BusyTest {
  static final ExecutorService POOL = Executors.newFixedThreadPool(2);
  static volatile Object garbage;
  @BeforeClass public static void churn() {
    Thread starter = new Thread(() -> { try { for (;;) {
      Thread worker = new Thread(() -> garbage = new byte[200_000]);
      worker.start(); worker.join(); Thread.sleep(1); } } catch (InterruptedException over) {} });
    starter.setDaemon(true); starter.start();
  }
  static void check(Callable<Integer> call) throws Exception {
    Assert.assertEquals(6, (int) POOL.submit(call).get());
  }";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Forks to make, at least
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    runs: usize,
    /// Busy threads beside them [default: one for each core]
    #[arg(long, value_name = "N")]
    load: Option<usize>,
    /// The JDK [default: that of JAVA_HOME or the PATH]
    #[arg(long, value_name = "HOME")]
    java: Option<Utf8PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let jdk = Jdk::choose(arguments.java.as_deref())?;
    let scratch = camino_tempfile::tempdir()?;
    write_case(scratch.path(), &jdk)?;
    let is_over = AtomicBool::new(false);
    let (runs, folder) = std::thread::scope(|scope| {
        for _ in 0..arguments.load.unwrap_or_else(rayon::current_num_threads) {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let result = fork_often(scratch.path(), &jdk, arguments.runs);
        is_over.store(true, Ordering::Relaxed);
        result
    })?;
    if let Some(line) = find_running(folder.as_str())? {
        bail!("left running: {line}");
    }
    let release = jdk.feature();
    println!("JDK {release}: {runs} forks, with no crash, hang, wrong verdict or stray process");
    Ok(())
}

/// Every mutant is killed, by the test of its own method.
fn write_case(dir: &Utf8Path, jdk: &Jdk) -> anyhow::Result<()> {
    let method = |n| format!("public static int m{n}(int x) {{ return x * 2; }}\n");
    let methods = String::from_iter((0..METHODS).map(method));
    write(
        &dir.join("src/Subject.java"),
        format!("public class Subject {{\n{methods}}}"),
    )?;
    let test = |n| {
        format!("@Test public void m{n}() throws Exception {{ check(() -> Subject.m{n}(3)); }}\n")
    };
    let tests = String::from_iter((0..METHODS).map(test));
    write(
        &dir.join("tests/BusyTest.java"),
        format!("{TESTS}\n{tests}}}"),
    )?;
    javac(jdk, &dir.join("src"), &[], &dir.join("classes"))
}

/// Returns the number of forks, and a folder that each of the JVMs had on its command line.
fn fork_often(dir: &Utf8Path, jdk: &Jdk, runs: usize) -> anyhow::Result<(usize, Utf8PathBuf)> {
    let toolkit = Toolkit::obtain(Some(jdk), || ())?;
    let measurer = Measurer::open(toolkit, Some(jdk.clone()), Settings::default())?;
    let target = measurer.prepare(&ClassUnderTest::new("Subject", vec![dir.join("classes")]))?;
    let mut made = 0;
    while made < runs {
        let found = measurer.measure(&target, &Suite::new(dir.join("tests")))?;
        let judgements = found
            .mutant_results
            .with_context(|| format!("{:?}", found.unmeasured))?;
        // A crash or a hang sends the mutant to a fork of the parent, with one of these reasons.
        let is_only_slow = |reason: &String| reason.contains("is slow");
        ensure!(
            found.fallbacks.keys().all(is_only_slow),
            "{:?}",
            found.fallbacks
        );
        for (reason, count) in &found.fallbacks {
            println!("{count} run(s) were repeated: {reason}");
        }
        for (mutant, judgement) in target.mutants().iter().zip(&judgements) {
            let killer = format!("BusyTest#{}", mutant.method);
            let is_right = judgement.verdict == Verdict::Killed
                && judgement.killed_by == Some(killer)
                && judgement.isolation != Some(Isolation::FreshJvm);
            ensure!(is_right, "{mutant:?} got {judgement:?}");
        }
        made += judgements.len();
    }
    Ok((made, measurer.scratch()?.path().with_file_name("")))
}
