package tiltyard.runner;

import java.util.ArrayList;
import java.util.List;
import org.jacoco.tiltyard.Probe;
import org.junit.runner.Runner;
import org.junit.runner.notification.RunNotifier;

/**
 * One run of the tests, reported to the harness step by step. A step is a test, or what a class
 * does before its first test or after any of them.
 */
public class Execution {
  private static final int NO_TEST = -1;

  /** To the harness. */
  protected final Channel channel;

  /** Whether the harness is told which probes each step sets. */
  protected boolean reportsProbes = true;

  final TimeoutStretcher stretcher;

  /** Our warm-up tests must not pick up listeners or settings from the class path. */
  boolean isWarmUp;

  /** The tests to which the running code belongs. */
  protected TestRange current = TestRange.NONE;

  /** Whether the current step is a test. */
  protected boolean isInTest;

  /** Whether the running class gives each test objects of its own, and keeps none of them. */
  protected boolean isPlainClass = true;

  private long stepStart = System.nanoTime();

  /** Reports on the channel. */
  public Execution(Channel channel, TimeoutStretcher stretcher) {
    this.channel = channel;
    this.stretcher = stretcher;
  }

  /** For tests of our own. */
  public static Execution forWarmUp(Channel channel) {
    Execution execution = new Execution(channel, new TimeoutStretcher(100));
    execution.isWarmUp = true;
    return execution;
  }

  /** Called before each step, when all that came before has been reported. */
  protected void beforeStep() {}

  /** Called before a failure is reported. */
  protected void beforeFailure() {}

  /** Called when a failure has been reported, with whether it is a time limit that ran out. */
  protected void afterFailure(boolean isTimeout) {}

  /** Runs the tests of one JUnit 4 class. */
  protected void runClass(Runner runner, RunNotifier notifier) {
    runner.run(notifier);
  }

  /** Like Maven, it gives JUnit 5 all its classes at once, and then JUnit 4 one after the other. */
  public final void run(List<TestClass> classes) throws ReflectiveOperationException {
    List<TestClass> jupiter = new ArrayList<>(classes);
    jupiter.removeIf(tests -> !tests.isJupiter);
    if (!jupiter.isEmpty()) {
      Jupiter.run(this, jupiter);
    }
    for (TestClass tests : classes) {
      if (!tests.isJupiter) {
        Vintage.run(this, tests);
      }
    }
  }

  /** Tells the harness that the run is over. */
  public final void finish() {
    reportProbes();
    channel.send("done", lap(), Probe.met());
  }

  /** Begins what some tests do together, such as the set-up of their class. */
  final void beginGroup(TestRange tests) {
    beginOutsideTests(tests, NO_TEST);
  }

  /** Begins one test. */
  final void beginTest(TestRange test) {
    reportProbes();
    current = test;
    isInTest = true;
    long micros = lap();
    beforeStep();
    channel.send("test", micros, test.first);
  }

  /** Goes back from some tests to the group that they are in. */
  final void resumeGroup(TestRange group, TestRange ended) {
    beginOutsideTests(group, ended.end - 1);
  }

  private void beginOutsideTests(TestRange tests, int lastTest) {
    reportProbes();
    current = tests;
    isInTest = false;
    long micros = lap();
    beforeStep();
    channel.send("class", micros, tests.first, tests.end, lastTest);
  }

  /** The microseconds since the last call. */
  private long lap() {
    long before = stepStart;
    stepStart = System.nanoTime();
    return (stepStart - before) / 1000;
  }

  /** Reports what ran since the last report. Code outside any test is that of its whole group. */
  protected final void reportProbes() {
    if (!reportsProbes) {
      return;
    }
    String coverage = Probe.takeCoverage();
    String hits = Probe.takeHits();
    String unchanged = Probe.takeUnchanged();
    if (!coverage.isEmpty() || !hits.isEmpty() || !unchanged.isEmpty()) {
      channel.send("ran", current.first, current.end, coverage, hits, unchanged);
    }
  }

  /** Reports a failure of each of these tests. */
  final void fail(TestRange tests, Throwable thrown) {
    String kind = thrown instanceof OutOfMemoryError ? "memory" : "plain";
    int stretch = stretcher.of(thrown);
    beforeFailure();
    String reason = Channel.describe(thrown) + Causes.missingPart(thrown);
    channel.send("fail", tests.first, tests.end, kind, stretch, reason);
    afterFailure(stretch != 0);
  }
}
