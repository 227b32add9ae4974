package tiltyard.fast;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jacoco.tiltyard.EndlessLoops;
import org.jacoco.tiltyard.Probe;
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
 *   <li>{@code fork MUTANT PURPOSE PART...}: a child switches the mutant on and goes on from here.
 *       The parts are those that the mutant affects; see {@link TestSkipper}.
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

  private final Runnable onEndlessLoop = this::endForEndlessLoop;
  private Purpose purpose;
  private int nextStep;
  private int pauseBefore;

  ChildExecution(
      Channel channel, TimeoutStretcher stretcher, Purpose purpose, TestSkipper skipper) {
    super(channel, stretcher);
    this.purpose = purpose;
    this.skipper = skipper;
  }

  @Override
  protected void beforeStep() {
    if (purpose == Purpose.LEAD && nextStep++ == pauseBefore) {
      channel.send("paused");
      try {
        serve();
      } catch (IOException harnessGone) {
        Fork.exit();
      }
    }
  }

  /** Returns when this process is to go on with the tests. */
  private void serve() throws IOException {
    for (String[] request; (request = channel.receive()) != null; ) {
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
        EndlessLoops.watch(onEndlessLoop);
        if (skipper != null) {
          skipper.follow(Arrays.asList(request).subList(3, request.length));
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

  @Override
  protected void beforeFailure() {
    if (purpose == Purpose.FIRST_FAILURE && skipper != null && skipper.isDetermined()) {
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
    if (skipper == null) {
      runner.run(notifier);
      return;
    }
    if (PLAIN_RUNNERS.contains(runner.getClass().getName())) {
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
