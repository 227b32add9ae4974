package tiltyard.runner;

/** Undoes the two things that a test can leave behind which would break JUnit or the next test. */
public final class TestCleanup {
  private final SecurityManager manager = System.getSecurityManager();

  /**
   * Clears the interrupt flag, and puts back the security manager of when this was made. A manager
   * that will not go has as good as taken the JVM down, and the harness is told to end it.
   */
  public void restore(Channel channel) {
    Thread.interrupted();
    if (System.getSecurityManager() != manager) {
      try {
        System.setSecurityManager(manager);
      } catch (SecurityException refused) {
        channel.send("down", "it left a security manager that cannot be removed");
      }
    }
  }
}
