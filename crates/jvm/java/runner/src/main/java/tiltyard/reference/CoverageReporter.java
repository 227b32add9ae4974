package tiltyard.reference;

import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;

/** Reports coverage while a test runs, so that one which hangs or exits counts for what it ran. */
final class CoverageReporter extends Thread {
  private static final long PAUSE_MILLIS = 50;

  private final Channel channel;

  /** The thread is outside the tests' thread group, whose threads they may count or interrupt. */
  private CoverageReporter(Channel channel) {
    super(Thread.currentThread().getThreadGroup().getParent(), "tiltyard-coverage");
    this.channel = channel;
  }

  /** Starts one if the harness asks for it, and has a last report made at the JVM's exit. */
  static void installIfAsked(Channel channel) {
    if (Boolean.getBoolean("tiltyard.reportCoverage")) {
      CoverageReporter reporter = new CoverageReporter(channel);
      reporter.setDaemon(true);
      reporter.start();
      Runtime.getRuntime().addShutdownHook(new Thread(reporter::report));
    }
  }

  @Override
  public void run() {
    while (true) {
      try {
        Thread.sleep(PAUSE_MILLIS);
        report();
      } catch (InterruptedException | OutOfMemoryError causedByTests) {
        // The next round tries again.
      }
    }
  }

  /**
   * Locks the channel, so that the run's last line cannot be sent before probes that were taken
   * here.
   */
  private void report() {
    synchronized (channel) {
      String coverage = Probe.takeCoverage();
      if (!coverage.isEmpty()) {
        channel.send("ran", 0, 0, coverage, "", "");
      }
    }
  }
}
