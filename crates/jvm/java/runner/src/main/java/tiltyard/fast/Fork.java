package tiltyard.fast;

import tiltyard.runner.Channel;

/** Copies this JVM, with all its threads, into a child process. {@code fork.rs} does the work. */
final class Fork {
  private static final int IN_CHILD = -1;
  private static final int LEFT_PROCESSES = 1 << 16;

  /** Why there was no fork, for the results from -2 downwards. */
  private static final String[] REFUSALS = {
    "the JVM's threads cannot all be stopped",
    "the tests hold a socket, a pipe or a writable file open",
    "the tests have mapped a file for writing",
    "the tests have a process running",
    "the kernel refuses to fork the JVM"
  };

  private Fork() {}

  /**
   * Returns true in the child, which the harness is told of. The parent stands still until the
   * child has ended, tells the harness how, and returns false.
   */
  static boolean intoChild(Channel channel) {
    int result = forkAndWait();
    if (result == IN_CHILD) {
      channel.send("born", processId());
    } else if (result < 0) {
      channel.send("refused", REFUSALS[-2 - result]);
    } else {
      // The line break ends a line that the child was killed in the middle of.
      channel.send("\nended", (result & LEFT_PROCESSES) != 0);
    }
    return result == IN_CHILD;
  }

  /** Ends this process at once, whatever a security manager would say. */
  static native void exit();

  private static native int forkAndWait();

  private static native int processId();
}
