package tiltyard.runner;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.Ignore;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.FrameworkMethod;

/**
 * Which listed test each of a JUnit 4 runner's descriptions stands for. A runner may call a test
 * anything, so it is asked where that can be done. As a filter, this lets the listed tests pass.
 */
final class Descriptions extends Filter {
  private final TestClass tests;

  /** {@link TestRange#NONE} for a test that is not listed; nothing for what cannot be traced. */
  private final Map<Description, TestRange> known = new HashMap<>();

  private final Set<TestRange> described = new HashSet<>();
  private boolean hasUnlisted;
  private boolean hasUntraced;

  Descriptions(TestClass tests, Runner runner) throws ReflectiveOperationException {
    this.tests = tests;
    ask(runner);
    trace(runner.getDescription(), null);
  }

  private void ask(Runner runner) throws ReflectiveOperationException {
    if (!RunnerChildren.exist(runner)) {
      return;
    }
    String type = ((ParentRunner<?>) runner).getTestClass().getName();
    for (Object child : RunnerChildren.of(runner)) {
      if (child instanceof Runner) {
        ask((Runner) child);
      } else if (child instanceof FrameworkMethod) {
        TestRange test = tests.test(type, ((FrameworkMethod) child).getMethod().getName());
        described.add(test);
        // Two tests that are called alike cannot be told apart.
        known.merge(RunnerChildren.describe(runner, child), test, (a, b) -> a == b ? a : a.with(b));
      }
    }
  }

  /** What lies below a test, such as its cases, is that test. */
  private void trace(Description description, TestRange above) {
    TestRange test = known.getOrDefault(description, above);
    // A group may have the name of a method by chance, so an unlisted one decides nothing yet.
    if (test == null || test == TestRange.NONE && !known.containsKey(description)) {
      TestRange named = byName(description);
      test = named == null ? test : named;
    }
    if (test != null) {
      known.put(description, test);
      described.add(test);
    }
    if (description.isTest()) {
      hasUntraced |= test == null;
      hasUnlisted |= test == TestRange.NONE && description.getAnnotation(Ignore.class) == null;
    }
    for (Description child : description.getChildren()) {
      trace(child, test);
    }
  }

  /** Goes by the usual form, {@code method...(class)}. A group of cases may lack the class. */
  private TestRange byName(Description description) {
    // Description's own accessors each run a regular expression.
    String text = description.getDisplayName();
    int length = 0;
    while (length < text.length() && Character.isJavaIdentifierPart(text.charAt(length))) {
      length++;
    }
    int bracket = text.endsWith(")") ? text.lastIndexOf('(') : -1;
    if (bracket < 0 && length < text.length()) {
      return null;
    }
    String type = bracket < 0 ? tests.name : text.substring(bracket + 1, text.length() - 1);
    String method = text.substring(0, length);
    TestRange test = tests.test(type, method);
    return test != TestRange.NONE || isUnlisted(type, method) ? test : null;
  }

  /** Whether it is a method that the harness left out, or anything of another class. */
  private boolean isUnlisted(String type, String method) {
    try {
      for (Method each :
          Class.forName(type, false, ClassLoader.getSystemClassLoader()).getMethods()) {
        if (each.getName().equals(method)) {
          return true;
        }
      }
      return tests.within(type) == TestRange.NONE;
    } catch (ClassNotFoundException | LinkageError noClass) {
      return false;
    }
  }

  private TestRange find(Description description) {
    TestRange test = known.get(description);
    return test != null ? test : byName(description);
  }

  /** The listed tests that the runner will not run. */
  List<TestRange> missing() {
    if (hasUntraced) {
      return Collections.emptyList();
    }
    List<TestRange> missing = new ArrayList<>(tests.each());
    missing.removeAll(described);
    return missing;
  }

  /** Whether the runner would run a test that is not listed. */
  boolean hasUnlisted() {
    return hasUnlisted;
  }

  /** The one listed test that it stands for, or null. */
  TestRange test(Description description) {
    TestRange test = find(description);
    return test != null && test.end == test.first + 1 ? test : null;
  }

  /** The tests that a failure counts against: the whole class's, if it cannot be traced to one. */
  TestRange failedTests(Description description) {
    TestRange found = find(description);
    if (found != null && description.isTest()) {
      return found;
    }
    TestRange below = TestRange.NONE;
    for (Description child : description.getChildren()) {
      below = below.with(failedTests(child));
    }
    return below == TestRange.NONE ? tests.all() : below;
  }

  @Override
  public boolean shouldRun(Description description) {
    if (description.isTest()) {
      return find(description) != TestRange.NONE;
    }
    for (Description child : description.getChildren()) {
      if (shouldRun(child)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String describe() {
    return "the stable tests";
  }
}
