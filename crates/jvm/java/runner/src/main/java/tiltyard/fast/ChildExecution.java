package tiltyard.fast;

import java.io.IOException;
import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;
import tiltyard.runner.Execution;
import tiltyard.runner.Patience;

/**
 * A run of the tests in a forked JVM. If it is the leader, it runs them unmutated and pauses before
 * its first step. Whenever it is paused, the harness asks for:
 *
 * <ul>
 *   <li>{@code fork MUTANT PURPOSE}: a child switches the mutant on and goes on from here.
 *   <li>{@code advance STEP}: the leader goes on, and pauses before that step.
 * </ul>
 */
final class ChildExecution extends Execution {
  /** What a run is for. */
  enum Purpose {
    /** To report every failure. */
    ALL_FAILURES,
    /** To end at the first. */
    FIRST_FAILURE,
    /** To report every failure, and then the classes that were loaded. */
    LIST_CLASSES,
    /** To have mutants forked from it. */
    LEAD
  }

  private Purpose purpose;
  private int nextStep;
  private int pauseBefore;

  ChildExecution(Channel channel, Patience patience, Purpose purpose) {
    super(channel, patience);
    this.purpose = purpose;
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
      if (Fork.intoChild(channel)) {
        purpose = Purpose.valueOf(request[2]);
        reportsProbes = false;
        Probe.switchOn(number);
        return;
      }
    }
    Fork.exit();
  }

  /** After a timeout the harness still reads this process's clock, and then ends it. */
  @Override
  protected void afterFailure(boolean isTimeout) {
    if (purpose == Purpose.FIRST_FAILURE && !isTimeout) {
      Fork.exit();
    }
  }
}
