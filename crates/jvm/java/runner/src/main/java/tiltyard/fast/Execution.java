package tiltyard.fast;

import java.util.BitSet;
import java.util.List;
import org.jacoco.tiltyard.Probe;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunNotifier;
import org.junit.runner.notification.StoppedByUserException;
import tiltyard.runner.Channel;
import tiltyard.runner.Manners;
import tiltyard.runner.TestClass;

/** One pass over some of the tests, in their order, reported to the harness as it goes. */
final class Execution extends RunNotifier {
  private static final int DEEPEST_CAUSE = 20;

  /** Why the watched generation is no longer as new, or null. */
  Unsure disturbed;

  private final Channel channel;
  private final Generation generation;
  private final Ambient ambient;
  private final Watch watch;
  private final Purpose purpose;
  private final long[] loopLimits;
  private boolean failed;
  private TestClass tests;
  private ClassLoader loader;
  private Manners manners;

  /** What a pass is for. */
  enum Purpose {
    /** To learn what each test reaches and loops. */
    OBSERVE,
    /** To find a mutant's first failure. */
    JUDGE,
    /** To find all its failures. */
    MATRIX
  }

  /**
   * Loop limits are by test and lastly for code outside tests, and do not apply when observing. The
   * ambient and the watch may be null.
   */
  Execution(
      Channel channel,
      Generation generation,
      Ambient ambient,
      Watch watch,
      Purpose purpose,
      long[] loopLimits) {
    this.channel = channel;
    this.generation = generation;
    this.ambient = ambient;
    this.watch = watch;
    this.purpose = purpose;
    this.loopLimits = loopLimits;
  }

  void run(List<TestClass> classes, BitSet wanted) throws ReflectiveOperationException {
    for (TestClass next : classes) {
      int first = wanted.nextSetBit(next.first);
      if (first >= 0 && first < next.end() && !isOver()) {
        tests = next;
        runClass(wanted);
      }
    }
  }

  private void runClass(BitSet wanted) throws ReflectiveOperationException {
    channel.send("class", tests.first, tests.end());
    Manners before = new Manners();
    Probe.restartCount(limit(-1));
    loader = generation.loader;
    Thread.currentThread().setContextClassLoader(loader);
    settle();
    try {
      Runner runner = generation.runner(tests, wanted);
      loader = generation.loaderOf(runner);
      Thread.currentThread().setContextClassLoader(loader);
      runner.run(this);
    } catch (StoppedByUserException over) {
      // The class's tear-down has run all the same.
    } catch (LinkageError | SecurityException | NoTestsRemainException unusable) {
      fail(-1, unusable);
    }
    before.restore(channel);
    if (loader != generation.loader && ambient != null) {
      ambient.restoreAfterEvoSuite();
    }
    account(-1, -1);
    check();
  }

  @Override
  public void fireTestStarted(Description description) {
    // EvoSuite's classes can be settled only now, inside the set-up of their scaffolding.
    settle();
    int number = tests.numberOf(description);
    account(-1, number);
    if (isOver()) {
      throw new StoppedByUserException();
    }
    if (number >= 0) {
      channel.send("test", number);
    }
    manners = new Manners();
    // Runners add listeners of their own; Mockito's renews its mocks by one.
    super.fireTestStarted(description);
  }

  @Override
  public void fireTestFinished(Description description) {
    super.fireTestFinished(description);
    manners.restore(channel);
    account(tests.numberOf(description), -1);
    check();
  }

  @Override
  public void fireTestFailure(Failure failure) {
    super.fireTestFailure(failure);
    if (!tests.isDiscarded(failure.getDescription())) {
      fail(tests.numberOf(failure.getDescription()), failure.getException());
    }
  }

  private boolean isOver() {
    return disturbed != null
        || failed && (purpose == Purpose.JUDGE || purpose == Purpose.OBSERVE && watch != null);
  }

  /** Reports what the test that has ended, or the code outside tests (-1), reached and looped. */
  private void account(int ended, int next) {
    if (Probe.tripped()) {
      fail(ended, null);
    }
    long iterations = Probe.restartCount(limit(next));
    if (purpose == Purpose.OBSERVE) {
      String hits = Probe.takeHits();
      String grazes = Probe.takeGrazes();
      if (ended >= 0 || iterations > 0 || !hits.isEmpty() || !grazes.isEmpty()) {
        channel.send(ended >= 0 ? "end" : "outside", iterations, hits, grazes);
      }
    } else if (purpose == Purpose.MATRIX && ended >= 0) {
      channel.send("end", 0, "", "");
    }
  }

  private long limit(int test) {
    return purpose == Purpose.OBSERVE
        ? Long.MAX_VALUE
        : loopLimits[test < 0 ? loopLimits.length - 1 : test];
  }

  private void fail(int test, Throwable thrown) {
    // What fails after the end, such as a tear-down that follows our stop, means nothing.
    if (!isOver()) {
      boolean endless = Probe.tripped();
      channel.send(
          "fail",
          test < 0 ? tests.first : test,
          test < 0 ? tests.end() : test + 1,
          endless ? "loop" : kind(thrown),
          endless ? 0 : generation.patience.of(thrown),
          endless ? "" : Channel.describe(thrown));
    }
    failed = true;
  }

  private static String kind(Throwable thrown) {
    if (thrown instanceof OutOfMemoryError) {
      return "memory";
    }
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
      if (cause instanceof NoClassDefFoundError) {
        return "linkage";
      }
    }
    return "plain";
  }

  private void settle() {
    try {
      if (watch != null && disturbed == null) {
        watch.settle(loader);
      }
    } catch (Unsure why) {
      disturbed = why;
    }
  }

  private void check() {
    try {
      if (watch != null && disturbed == null) {
        watch.check(loader);
      }
    } catch (Unsure why) {
      disturbed = why;
    }
  }
}
