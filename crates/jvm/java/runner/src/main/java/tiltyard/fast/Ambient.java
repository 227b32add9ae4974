package tiltyard.fast;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;

/** The state of the JVM itself, which a new class loader does not renew. */
final class Ambient {
  /** JUnit's thread for a time limit ends a moment after its test. */
  private static final long LINGER_MILLIS = 200;

  private final TimeZone zone = TimeZone.getDefault();
  private final Properties properties = (Properties) System.getProperties().clone();
  private final Locale locale = Locale.getDefault();
  private final InputStream in = System.in;
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final Thread.UncaughtExceptionHandler handler =
      Thread.getDefaultUncaughtExceptionHandler();
  private final Set<Thread> threads = new HashSet<>(Arrays.asList(threads()));

  private final Thread main = Thread.currentThread();
  private final String name = main.getName();
  private final int priority = main.getPriority();

  /** Fails if something has changed for good. */
  void check() throws Unsure {
    require(
        main.getName().equals(name) && main.getPriority() == priority,
        "the main thread's name or priority changes");
    require(System.getSecurityManager() == null, "a security manager is installed");
    require(properties.equals(System.getProperties()), "a system property changes");
    require(
        locale.equals(Locale.getDefault(Locale.Category.FORMAT))
            && locale.equals(Locale.getDefault())
            && zone.equals(TimeZone.getDefault()),
        "the default locale or time zone changes");
    require(
        in == System.in && out == System.out && err == System.err && !out.checkError(),
        "a standard stream is replaced or closed");
    require(
        handler == Thread.getDefaultUncaughtExceptionHandler(),
        "the handler of uncaught exceptions changes");
    for (Thread thread : threads()) {
      if (!threads.contains(thread) && !isHousekeeping(thread)) {
        // Any other thread may be doing a test's work while later tests run.
        require(
            thread.getName().equals("Time-limited test") && ends(thread),
            "a thread is left running: " + thread.getName().replaceAll("[^A-Za-z -]+", "#"));
      }
    }
  }

  /** JUnit 4.12 leaves a thread group behind for every test with a time limit. */
  void dropThreadGroups() {
    ThreadGroup[] groups = new ThreadGroup[main.getThreadGroup().activeGroupCount()];
    for (int i = main.getThreadGroup().enumerate(groups, false) - 1; i >= 0; i--) {
      try {
        if (groups[i].getName().equals("FailOnTimeoutGroup") && groups[i].activeCount() == 0) {
          groups[i].destroy();
        }
      } catch (IllegalThreadStateException | SecurityException | NoSuchMethodError staysThen) {
        return;
      }
    }
  }

  /** Puts back what EvoSuite's scaffolding is known to set, and sets anew for every test. */
  void restoreAfterEvoSuite() {
    if (System.getSecurityManager() == null) {
      System.setProperties((Properties) properties.clone());
      Locale.setDefault(locale);
      TimeZone.setDefault(zone);
      System.setIn(in);
    }
  }

  /** The JDK starts some threads on first need, such as the disposer of EvoSuite's font metrics. */
  private static boolean isHousekeeping(Thread thread) {
    ThreadGroup group = thread.getThreadGroup();
    return group == null || thread.isDaemon() && group.getParent() == null;
  }

  private static boolean ends(Thread thread) {
    try {
      thread.join(LINGER_MILLIS);
    } catch (InterruptedException byATest) {
      return false;
    }
    return !thread.isAlive();
  }

  private static Thread[] threads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] all = new Thread[root.activeCount() + 16];
    return Arrays.copyOf(all, root.enumerate(all));
  }

  private static void require(boolean same, String otherwise) throws Unsure {
    if (!same) {
      throw new Unsure(otherwise);
    }
  }
}
