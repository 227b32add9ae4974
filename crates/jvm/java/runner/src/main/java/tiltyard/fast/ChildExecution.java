package tiltyard.fast;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jacoco.tiltyard.EndlessLoops;
import org.jacoco.tiltyard.Probe;
import org.junit.internal.runners.JUnit38ClassRunner;
import org.junit.runner.Runner;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.RunnerScheduler;
import tiltyard.runner.Channel;
import tiltyard.runner.Execution;
import tiltyard.runner.TimeoutStretcher;

/**
 * A run of the tests in a forked JVM. If it is the leader, it runs them unmutated and pauses before
 * its first step. Whenever it is paused, the harness asks for:
 *
 * <ul>
 *   <li>{@code fork MUTANT PURPOSE STOPS PART...}: a child switches the mutant on and goes on from
 *       here. The parts are those that the mutant affects; see {@link TestSkipper}. For the stops,
 *       see {@link Stops}.
 *   <li>{@code state}: the leader reports a hash of its static state, and whether its next step is
 *       a test that shares no object with another.
 *   <li>{@code advance STEP}: the leader goes on, and pauses before that step.
 * </ul>
 */
final class ChildExecution extends Execution implements RunnerScheduler {
  /** They give each test an instance of its own, and keep nothing from one test to the next. */
  private static final List<String> PLAIN_RUNNERS =
      Arrays.asList(
          "org.junit.runners.BlockJUnit4ClassRunner",
          "org.junit.runners.JUnit4",
          "org.evosuite.runtime.EvoRunner");

  /** What a run is for. */
  enum Purpose {
    /** To report every failure. */
    ALL_FAILURES,
    /** To end at the first. */
    FIRST_FAILURE,
    /** To report every failure, and then the classes that were loaded. */
    LIST_CLASSES,
    /** To report every failure, and what {@link TestSkipper} goes by. */
    RECORD_PARTS,
    /** To have mutants forked from it. */
    LEAD
  }

  /** Null unless the classes are guarded. */
  private final TestSkipper skipper;

  /** Null unless late forks may stop. */
  private final StaticState state;

  /** Null unless this is a late fork that may stop. */
  private Stops stops;

  private final Runnable onEndlessLoop = this::endForEndlessLoop;
  private Purpose purpose;
  private int nextStep;
  private int pauseBefore;

  ChildExecution(
      Channel channel,
      TimeoutStretcher stretcher,
      Purpose purpose,
      TestSkipper skipper,
      StaticState state) {
    super(channel, stretcher);
    this.purpose = purpose;
    this.skipper = skipper;
    this.state = state;
  }

  @Override
  protected void beforeStep() {
    int step = nextStep++;
    if (purpose == Purpose.LEAD && step == pauseBefore) {
      channel.send("paused");
      try {
        serve();
      } catch (IOException harnessGone) {
        Fork.exit();
      }
    }
    if (stops != null && stops.allowStopBefore(step, current, isPlainClass)) {
      stop(step);
    }
  }

  private void stop(int step) {
    long hash = state.hash();
    if (hash != StaticState.UNKNOWN) {
      channel.send("stop", step, hash, Probe.met());
      Fork.exit();
    }
    stops = null;
  }

  /** Returns when this process is to go on with the tests. */
  private void serve() throws IOException {
    for (String[] request; (request = channel.receive()) != null; ) {
      if (request[0].equals("state")) {
        channel.send("state", state.hash(), isPlainClass && isInTest);
        continue;
      }
      int number = Integer.parseInt(request[1]);
      if (request[0].equals("advance")) {
        pauseBefore = number;
        return;
      }
      Purpose next = Purpose.valueOf(request[2]);
      if (Fork.intoChild(channel)) {
        purpose = next;
        reportsProbes = false;
        Probe.switchOn(number);
        if (skipper == null) {
          Probe.takeEscaped();
        }
        stops = request[3].isEmpty() ? null : new Stops(request[3]);
        EndlessLoops.watch(onEndlessLoop);
        if (skipper != null) {
          skipper.follow(Arrays.asList(request).subList(4, request.length));
        }
        return;
      }
    }
    Fork.exit();
  }

  private void endForEndlessLoop() {
    channel.send("endless");
    Fork.exit();
  }

  /** The harness knows whether the classes are guarded. If they are not, nothing ever escapes. */
  @Override
  protected void beforeFailure() {
    if (purpose == Purpose.FIRST_FAILURE
        && (skipper == null ? !Probe.takeEscaped() : skipper.isDetermined())) {
      channel.send("determined");
    }
  }

  /** After a timeout the harness still reads this process's clock, and then ends it. */
  @Override
  protected void afterFailure(boolean isTimeout) {
    if (purpose == Purpose.FIRST_FAILURE && !isTimeout) {
      Fork.exit();
    }
  }

  @Override
  protected void runClass(Runner runner, RunNotifier notifier) {
    boolean isPlainRunner = PLAIN_RUNNERS.contains(runner.getClass().getName());
    isPlainClass = isPlainRunner || runner.getClass() == JUnit38ClassRunner.class;
    if (skipper == null) {
      runner.run(notifier);
      return;
    }
    if (isPlainRunner) {
      ParentRunner<?> plain = (ParentRunner<?>) runner;
      skipper.state.watch(plain.getTestClass().getJavaClass().getClassLoader());
      plain.setScheduler(this);
    } else {
      Probe.escape();
    }
    runner.run(notifier);
  }

  /** JUnit hands over each test of a plain runner, with the making of its instance. */
  @Override
  public void schedule(Runnable test) {
    endPart();
    if (!skipper.canSkipPart()) {
      test.run();
    }
    endPart();
  }

  @Override
  public void finished() {}

  private void endPart() {
    reportProbes();
    if (purpose == Purpose.RECORD_PARTS) {
      skipper.recordPart(channel);
      return;
    }
    skipper.endPart();
    if (skipper.canSkipRest()) {
      finish();
      Fork.exit();
    }
  }
}
