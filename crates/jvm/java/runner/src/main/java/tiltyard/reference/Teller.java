package tiltyard.reference;

import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;

/** Reports coverage while a test runs, so that one which hangs or exits counts for what it ran. */
final class Teller extends Thread {
  private static final long PAUSE_MILLIS = 50;

  private final Channel channel;

  /** Outside the tests' thread group, which they may count or interrupt. */
  private Teller(Channel channel) {
    super(Thread.currentThread().getThreadGroup().getParent(), "tiltyard-teller");
    this.channel = channel;
  }

  /** Starts one if the harness asks for it, and has a last report made at the JVM's exit. */
  static void arrange(Channel channel) {
    if (Boolean.getBoolean("tiltyard.tell")) {
      Teller teller = new Teller(channel);
      teller.setDaemon(true);
      teller.start();
      Runtime.getRuntime().addShutdownHook(new Thread(teller::tell));
    }
  }

  @Override
  public void run() {
    while (true) {
      try {
        Thread.sleep(PAUSE_MILLIS);
        tell();
      } catch (InterruptedException | OutOfMemoryError theTestsDoing) {
        // The next round tries again.
      }
    }
  }

  /** Holds the channel, so that the end of the run cannot overtake probes that it has taken. */
  private void tell() {
    synchronized (channel) {
      String coverage = Probe.takeCoverage();
      if (!coverage.isEmpty()) {
        channel.send("ran", 0, 0, coverage, "", "");
      }
    }
  }
}
