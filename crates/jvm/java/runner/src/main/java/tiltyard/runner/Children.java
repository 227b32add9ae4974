package tiltyard.runner;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import org.junit.runner.Runner;
import org.junit.runners.ParentRunner;

/** The tests that a filtered runner will run, which JUnit gives no way to set twice. */
public final class Children {
  private static Field field;

  private Children() {}

  static boolean exist(Runner runner) throws ReflectiveOperationException {
    return runner instanceof ParentRunner && of(runner) != null;
  }

  /** In JUnit's order. */
  public static Collection<?> of(Runner runner) throws ReflectiveOperationException {
    return (Collection<?>) field().get(runner);
  }

  /** Replaces them. */
  public static void set(Runner runner, List<?> children) throws ReflectiveOperationException {
    field().set(runner, children);
  }

  private static Field field() throws NoSuchFieldException {
    if (field == null) {
      field = ParentRunner.class.getDeclaredField("filteredChildren");
      field.setAccessible(true);
    }
    return field;
  }
}
