package tiltyard.runner;

import java.lang.reflect.Field;
import java.util.Collections;
import junit.extensions.TestDecorator;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.internal.runners.JUnit38ClassRunner;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;

/** Filters what a JUnit 3 {@code suite()} returns. JUnit itself filters only its top level. */
final class SuiteMethods {
  private SuiteMethods() {}

  static void filter(Runner runner, Filter filter) throws IllegalAccessException {
    prune(runner, JUnit38ClassRunner.class, filter);
  }

  /** Prunes the one test that a runner or a decorator holds. */
  private static void prune(Object holder, Class<?> declarer, Filter filter)
      throws IllegalAccessException {
    for (Field field : declarer.getDeclaredFields()) {
      if (field.getType() == Test.class) {
        field.setAccessible(true);
        field.set(holder, pruned((Test) field.get(holder), filter));
      }
    }
  }

  private static Test pruned(Test test, Filter filter) throws IllegalAccessException {
    if (test instanceof TestSuite) {
      TestSuite rest = new TestSuite(((TestSuite) test).getName());
      for (Test member : Collections.list(((TestSuite) test).tests())) {
        rest.addTest(pruned(member, filter));
      }
      return rest;
    }
    if (test instanceof TestDecorator) {
      prune(test, TestDecorator.class, filter);
      return test;
    }
    if (test instanceof TestCase) {
      String name = ((TestCase) test).getName();
      boolean wanted = filter.shouldRun(Description.createTestDescription(test.getClass(), name));
      return wanted ? test : new TestSuite();
    }
    try {
      filter.apply(test);
      return test;
    } catch (NoTestsRemainException none) {
      return new TestSuite();
    }
  }
}
