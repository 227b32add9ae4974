package tiltyard.runner;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import org.junit.runner.Runner;
import org.junit.runners.ParentRunner;

/** The tests that a filtered runner will run, which JUnit gives no way to set twice. */
public final class Children {
  private static final Field FIELD = field();

  private Children() {}

  /** Whether a filtered runner has any that we can reach. */
  public static boolean exist(Runner runner) throws ReflectiveOperationException {
    return runner instanceof ParentRunner && FIELD != null && of(runner) != null;
  }

  /** In JUnit's order. */
  public static Collection<?> of(Runner runner) throws ReflectiveOperationException {
    return (Collection<?>) FIELD.get(runner);
  }

  /** Replaces them. */
  public static void set(Runner runner, List<?> children) throws ReflectiveOperationException {
    FIELD.set(runner, children);
  }

  /** A subject may bring a JUnit from before 4.12, in which the name has a prefix. */
  private static Field field() {
    for (Field field : ParentRunner.class.getDeclaredFields()) {
      if (field.getName().endsWith("ilteredChildren")) {
        field.setAccessible(true);
        return field;
      }
    }
    return null;
  }
}
