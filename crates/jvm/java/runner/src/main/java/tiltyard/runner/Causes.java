package tiltyard.runner;

/** Finds the cause of a failure, if that is a class, a method or a field that is not there. */
final class Causes {
  /** A chain of causes may be a cycle. */
  private static final int DEEPEST = 20;

  private Causes() {}

  /** What to add to the description of a failure, or nothing. `incompatible.rs` reads it. */
  static String missingPart(Throwable thrown) {
    try {
      return search(thrown, 0);
    } catch (Throwable again) {
      // A throwable's methods are the subject's code.
      return "";
    }
  }

  private static String search(Throwable thrown, int depth) {
    if (thrown == null || depth == DEEPEST) {
      return "";
    }
    boolean isLookUp =
        thrown instanceof NoSuchMethodException
            || thrown instanceof NoSuchFieldException
            || thrown instanceof ClassNotFoundException;
    boolean isOfInitialiser = thrown instanceof ExceptionInInitializerError;
    if (isLookUp || thrown instanceof LinkageError && !isOfInitialiser) {
      String cause = depth == 0 ? "" : "; caused by " + Channel.describe(thrown);
      return isLookUp ? cause + "; looked up by " + caller(thrown) : cause;
    }
    // JUnit 5's `assertAll` lists its failures as suppressed.
    for (Throwable other : depth == 0 ? thrown.getSuppressed() : new Throwable[0]) {
      String found = search(other, 1);
      if (!found.isEmpty()) {
        return found;
      }
    }
    return search(thrown.getCause(), depth + 1);
  }

  /** The innermost class on the stack that is not the JDK's. */
  private static String caller(Throwable thrown) {
    for (StackTraceElement frame : thrown.getStackTrace()) {
      String name = frame.getClassName();
      if (!name.startsWith("java.") && !name.startsWith("jdk.") && !name.startsWith("sun.")) {
        return name;
      }
    }
    return "the JDK";
  }
}
