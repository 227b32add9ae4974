package tiltyard.runner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.internal.runners.SuiteMethod;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;

/** One class of the harness's list of tests, in which a test's number is its line. */
public final class TestClass {
  /** The class's binary name. */
  public final String name;

  /** The number of its first test. */
  public final int first;

  final boolean isJupiter;

  private final Map<String, Integer> numbers = new HashMap<>();

  private TestClass(String name, boolean jupiter, int first) {
    this.name = name;
    this.isJupiter = jupiter;
    this.first = first;
  }

  /** Reads the harness's list. */
  public static List<TestClass> read(String file) throws IOException {
    return parse(Files.readAllLines(Paths.get(file)));
  }

  /** Takes lines of class, method and JUnit version, grouped by class. */
  public static List<TestClass> parse(List<String> lines) {
    List<TestClass> classes = new ArrayList<>();
    TestClass current = null;
    int number = 0;
    for (String line : lines) {
      String[] fields = line.split("\t");
      boolean jupiter = fields[2].equals("5");
      if (current == null || !current.name.equals(fields[0]) || current.isJupiter != jupiter) {
        current = new TestClass(fields[0], jupiter, number);
        classes.add(current);
      }
      current.numbers.put(fields[1], number++);
    }
    return classes;
  }

  /** The number after that of its last test. */
  public int end() {
    return first + numbers.size();
  }

  /** The number of the test that JUnit describes, or -1. Cases of one method share a number. */
  public int numberOf(Description description) {
    // Description's own accessors each run a regular expression.
    String text = description.getDisplayName();
    int length = 0;
    while (length < text.length() && Character.isJavaIdentifierPart(text.charAt(length))) {
      length++;
    }
    return text.startsWith(name, text.length() - name.length() - 1)
        ? numberOf(text.substring(0, length))
        : -1;
  }

  /** Whether JUnit describes a test that is not listed, which a runner that cannot filter runs. */
  public boolean isDiscarded(Description description) {
    String text = description.getDisplayName();
    return numberOf(description) < 0
        && text.endsWith("(" + name + ")")
        && !text.startsWith("initializationError");
  }

  /** The number of one of its methods, or -1. */
  public int numberOf(String method) {
    Integer number = numbers.get(method);
    return number == null ? -1 : number;
  }

  /** A runner for its listed tests. */
  Runner runner(Patience patience) throws ReflectiveOperationException, NoTestsRemainException {
    Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
    if (isJupiter) {
      return Jupiter.discover(type, numbers.keySet());
    }
    Runner runner = Request.aClass(type).getRunner();
    if (runner instanceof SuiteMethod) {
      Vintage.filter(runner, listed());
    } else {
      listed().apply(runner);
    }
    patience.apply(runner);
    return runner;
  }

  private Filter listed() {
    return new Filter() {
      @Override
      public boolean shouldRun(Description description) {
        if (description.isTest()) {
          return numberOf(description) >= 0;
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
    };
  }
}
