package tiltyard.runner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private final boolean jupiter;
  private final Map<String, Integer> numbers = new HashMap<>();

  private TestClass(String name, boolean jupiter, int first) {
    this.name = name;
    this.jupiter = jupiter;
    this.first = first;
  }

  /** Reads lines of class, method and JUnit version, grouped by class. */
  public static List<TestClass> read(String file) throws IOException {
    List<TestClass> classes = new ArrayList<>();
    TestClass current = null;
    int number = 0;
    for (String line : Files.readAllLines(Paths.get(file))) {
      String[] fields = line.split("\t");
      boolean jupiter = fields[2].equals("5");
      if (current == null || !current.name.equals(fields[0]) || current.jupiter != jupiter) {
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

  /** Whether the runner is known to give each test an instance and arguments of its own. */
  public static boolean keepsTestsApart(Runner runner) {
    String kind = runner.getClass().getName();
    return kind.equals("tiltyard.runner.Jupiter")
        ? ((Jupiter) runner).keepsTestsApart()
        : kind.equals("org.junit.internal.runners.JUnit38ClassRunner");
  }

  /** The number of one of its methods, or -1. */
  public int numberOf(String method) {
    Integer number = numbers.get(method);
    return number == null ? -1 : number;
  }

  /** A runner for those of its tests whose numbers are given. */
  public Runner runner(ClassLoader loader, BitSet wanted, Patience patience)
      throws ReflectiveOperationException, NoTestsRemainException {
    Class<?> type = Class.forName(name, false, loader);
    if (jupiter) {
      Set<String> methods = new HashSet<>(numbers.keySet());
      methods.removeIf(method -> !wanted.get(numbers.get(method)));
      return Jupiter.of(type, methods);
    }
    Runner runner = Request.aClass(type).getRunner();
    if (runner instanceof SuiteMethod) {
      Vintage.filter(runner, only(wanted));
    } else {
      only(wanted).apply(runner);
    }
    patience.apply(runner);
    return runner;
  }

  private Filter only(BitSet wanted) {
    return new Filter() {
      @Override
      public boolean shouldRun(Description description) {
        if (description.isTest()) {
          int number = numberOf(description);
          return number >= 0 && wanted.get(number);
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
