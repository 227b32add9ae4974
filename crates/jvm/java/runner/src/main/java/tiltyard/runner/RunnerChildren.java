package tiltyard.runner;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runners.ParentRunner;

/** The tests that a runner will run, which JUnit shows only to the runner itself. */
final class RunnerChildren {
  /** A subject may bring a JUnit from before 4.12, in which the name has a prefix. */
  private static final Field FIELD =
      find(ParentRunner.class.getDeclaredFields(), "ilteredChildren");

  private static final Method GET =
      find(ParentRunner.class.getDeclaredMethods(), "getFilteredChildren");
  private static final Method DESCRIBE =
      find(ParentRunner.class.getDeclaredMethods(), "describeChild");

  private RunnerChildren() {}

  /** Whether a runner has any that we can reach. */
  static boolean exist(Runner runner) {
    return runner instanceof ParentRunner && FIELD != null && GET != null;
  }

  /** In JUnit's order. */
  static Collection<?> of(Runner runner) throws IllegalAccessException {
    return (Collection<?>) call(GET, runner);
  }

  /** What the runner calls one of them. */
  static Description describe(Runner runner, Object child) throws IllegalAccessException {
    return (Description) call(DESCRIBE, runner, child);
  }

  /** Replaces them. */
  static void set(Runner runner, List<?> children) throws IllegalAccessException {
    FIELD.set(runner, children);
  }

  private static Object call(Method method, Runner runner, Object... arguments)
      throws IllegalAccessException {
    try {
      return method.invoke(runner, arguments);
    } catch (InvocationTargetException fromRunner) {
      throw new IllegalStateException(fromRunner.getCause());
    }
  }

  private static <T extends AccessibleObject & Member> T find(T[] members, String ending) {
    for (T member : members) {
      if (member.getName().endsWith(ending)) {
        member.setAccessible(true);
        return member;
      }
    }
    return null;
  }
}
