package tiltyard.runner;

import java.util.List;
import org.jacoco.tiltyard.Probe;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunNotifier;

/**
 * One run of the tests, reported to the harness step by step. A step is a test, or what a class
 * does before its first test or after any of them.
 *
 * <p>It is a notifier and not a listener because JUnit would swallow a listener's failures.
 */
public class Execution extends RunNotifier {
  private static final int NO_TEST = -1;

  /** To the harness. */
  protected final Channel channel;

  /** Whether the harness is told which probes each step sets. */
  protected boolean reportsProbes = true;

  private final Patience patience;
  private TestClass tests;
  private Manners manners;
  private long stepStart = System.nanoTime();

  /** Reports on the channel. */
  public Execution(Channel channel, Patience patience) {
    this.channel = channel;
    this.patience = patience;
  }

  /** Called before each step, when all that came before has been reported. */
  protected void beforeStep() {}

  /** Called when a failure has been reported, with whether it is a time limit that ran out. */
  protected void afterFailure(boolean isTimeout) {}

  /** Runs the tests of one class. */
  protected void runClass(Runner runner) {
    runner.run(this);
  }

  /** Like Maven, it has JUnit 5 look at all its classes before any test runs. */
  public final void run(List<TestClass> classes) throws ReflectiveOperationException {
    Runner[] discovered = new Runner[classes.size()];
    for (int i = 0; i < discovered.length; i++) {
      if (classes.get(i).isJupiter) {
        begin(classes.get(i));
        discovered[i] = runner();
        reportProbes();
      }
    }
    for (int i = 0; i < discovered.length; i++) {
      begin(classes.get(i));
      Manners before = new Manners();
      // Making EvoSuite's runner changes the settings of its runtime, so JUnit 4's are made late.
      Runner runner = tests.isJupiter ? discovered[i] : runner();
      try {
        if (runner != null) {
          runClass(runner);
        }
      } catch (LinkageError | SecurityException unusable) {
        fail(NO_TEST, unusable);
      }
      before.restore(channel);
      reportProbes();
    }
  }

  /** Tells the harness that the run is over. */
  public final void finish() {
    channel.send("done", lap(), Probe.met());
  }

  private void begin(TestClass next) {
    tests = next;
    beginOutsideTests(NO_TEST);
    // EvoSuite's runner leaves its own there.
    Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
  }

  /** Null if the class cannot be run, which is reported. */
  private Runner runner() throws ReflectiveOperationException {
    try {
      return tests.runner(patience);
    } catch (LinkageError | SecurityException | NoTestsRemainException unusable) {
      fail(NO_TEST, unusable);
      return null;
    }
  }

  private void beginOutsideTests(int lastTest) {
    long micros = lap();
    beforeStep();
    channel.send("class", micros, tests.first, tests.end(), lastTest);
  }

  /** The microseconds since the last call. */
  private long lap() {
    long before = stepStart;
    stepStart = System.nanoTime();
    return (stepStart - before) / 1000;
  }

  /** Reports what has run outside any test. */
  protected final void reportProbes() {
    reportProbes(NO_TEST);
  }

  /** What ran since the last report. Code outside any test is that of every test of the class. */
  private void reportProbes(int number) {
    if (!reportsProbes) {
      return;
    }
    String coverage = Probe.takeCoverage();
    String hits = Probe.takeHits();
    String unchanged = Probe.takeUnchanged();
    if (!coverage.isEmpty() || !hits.isEmpty() || !unchanged.isEmpty()) {
      channel.send("ran", firstOf(number), endOf(number), coverage, hits, unchanged);
    }
  }

  @Override
  public final void fireTestStarted(Description description) {
    reportProbes();
    int number = tests.numberOf(description);
    if (number != NO_TEST) {
      long micros = lap();
      beforeStep();
      channel.send("test", micros, number);
    }
    manners = new Manners();
    // Runners add listeners of their own; Mockito's renews its mocks by one.
    super.fireTestStarted(description);
  }

  @Override
  public final void fireTestFinished(Description description) {
    super.fireTestFinished(description);
    manners.restore(channel);
    int number = tests.numberOf(description);
    reportProbes(number);
    beginOutsideTests(number);
  }

  @Override
  public final void fireTestFailure(Failure failure) {
    super.fireTestFailure(failure);
    if (!tests.isDiscarded(failure.getDescription())) {
      fail(tests.numberOf(failure.getDescription()), failure.getException());
    }
  }

  /** A failure outside any test is one of every test of the class. */
  private void fail(int number, Throwable thrown) {
    String kind = thrown instanceof OutOfMemoryError ? "memory" : "plain";
    int stretch = patience.of(thrown);
    channel.send("fail", firstOf(number), endOf(number), kind, stretch, Channel.describe(thrown));
    afterFailure(stretch != 0);
  }

  private int firstOf(int number) {
    return number == NO_TEST ? tests.first : number;
  }

  private int endOf(int number) {
    return number == NO_TEST ? tests.end() : number + 1;
  }
}
