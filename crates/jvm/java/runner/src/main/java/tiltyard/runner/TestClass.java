package tiltyard.runner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A class that JUnit is asked to run, with its listed tests and those of the classes nested in it.
 * A test's number is its line in the harness's list.
 */
public final class TestClass {
  /** The binary name. */
  final String name;

  final boolean isJupiter;

  /** By {@code class#method}; under JUnit 5 the method has its parameters. */
  private final Map<String, TestRange> tests = new LinkedHashMap<>();

  private TestRange all = TestRange.NONE;

  private TestClass(String name, boolean isJupiter) {
    this.name = name;
    this.isJupiter = isJupiter;
  }

  /** Reads the harness's list. */
  public static List<TestClass> read(String file) throws IOException {
    return parse(Files.readAllLines(Paths.get(file)));
  }

  /** Takes lines of a class to run, its JUnit version and a test, grouped by the first two. */
  public static List<TestClass> parse(List<String> lines) {
    List<TestClass> classes = new ArrayList<>();
    TestClass current = null;
    int number = 0;
    for (String line : lines) {
      String[] fields = line.split("\t");
      boolean isJupiter = fields[1].equals("5");
      if (current == null || !current.name.equals(fields[0]) || current.isJupiter != isJupiter) {
        current = new TestClass(fields[0], isJupiter);
        classes.add(current);
      }
      TestRange test = new TestRange(number, ++number);
      current.tests.put(fields[2], test);
      current.all = current.all.with(test);
    }
    return classes;
  }

  /** Loads it, which runs none of its code. */
  Class<?> load() throws ClassNotFoundException {
    return Class.forName(name, false, ClassLoader.getSystemClassLoader());
  }

  TestRange all() {
    return all;
  }

  /** Each of its tests. */
  Collection<TestRange> each() {
    return tests.values();
  }

  /** One test, or {@link TestRange#NONE} if it is not listed. */
  TestRange test(String type, String method) {
    return tests.getOrDefault(type + "#" + method, TestRange.NONE);
  }

  /** The tests of one of its classes, with those nested in that. */
  TestRange within(String type) {
    if (type.equals(name)) {
      return all;
    }
    TestRange found = TestRange.NONE;
    for (Map.Entry<String, TestRange> test : tests.entrySet()) {
      String key = test.getKey();
      if (key.startsWith(type) && "#$".indexOf(key.charAt(type.length())) >= 0) {
        found = found.with(test.getValue());
      }
    }
    return found;
  }
}
