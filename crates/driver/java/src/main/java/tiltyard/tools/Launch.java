package tiltyard.tools;

import java.io.File;
import java.io.IOException;

/** What the tools take from the way they were started, and how they report failure. */
public final class Launch {
  /** All that a tool does, from reading its arguments to its last class. */
  public interface Task {
    void run() throws UsageException, IOException, InterruptedException;
  }

  /** The command line or the environment is wrong. */
  public static final class UsageException extends Exception {
    private static final long serialVersionUID = 1;

    public UsageException(String message) {
      super(message);
    }
  }

  private Launch() {}

  /** Runs a tool, and exits with 1 if it could not do its work or 2 for wrong usage. */
  public static void run(String name, String options, Task body) {
    try {
      body.run();
    } catch (UsageException e) {
      System.err.println(name + ": " + e.getMessage() + "\nusage: " + name + " " + options);
      System.exit(2);
    } catch (IOException | InterruptedException e) {
      System.err.println(name + ": " + e.getMessage());
      System.exit(1);
    }
  }

  /** The run's seed. */
  public static int seed() throws UsageException {
    String text = System.getenv("TILTYARD_SEED");
    return text == null || text.isEmpty() ? 0 : integer("TILTYARD_SEED", text, 0);
  }

  /** Parses the value of the setting {@code name}. */
  public static int integer(String name, String text, int least) throws UsageException {
    if (text.matches("[0-9]{1,10}")) {
      long value = Long.parseLong(text);
      if (value >= least && value <= Integer.MAX_VALUE) {
        return (int) value;
      }
    }
    throw new UsageException(
        name + " must be an integer from " + least + " to 2147483647, not \"" + text + "\"");
  }

  /** The value that follows the option at {@code index}. */
  public static String value(String[] args, int index) throws UsageException {
    if (index + 1 >= args.length) {
      throw new UsageException(args[index] + " needs a value");
    }
    return args[index + 1];
  }

  /** The launcher of the JVM that we run on. */
  public static String java() {
    return new File(System.getProperty("java.home"), "bin/java").getPath();
  }
}
