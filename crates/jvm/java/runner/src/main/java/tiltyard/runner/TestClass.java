package tiltyard.runner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.runner.Description;
import org.junit.runner.manipulation.Filter;

/** One class of the harness's list of tests, in which a test's number is its line. */
public final class TestClass {
  /** The class's binary name. */
  public final String name;

  /** The number of its first test. */
  public final int first;

  private final Map<String, Integer> numbers = new HashMap<>();

  private TestClass(String name, int first) {
    this.name = name;
    this.first = first;
  }

  /** Reads lines of class and method, grouped by class. */
  public static List<TestClass> read(String file) throws IOException {
    List<TestClass> classes = new ArrayList<>();
    TestClass current = null;
    int number = 0;
    for (String line : Files.readAllLines(Paths.get(file))) {
      int tab = line.indexOf('\t');
      String name = line.substring(0, tab);
      if (current == null || !current.name.equals(name)) {
        current = new TestClass(name, number);
        classes.add(current);
      }
      current.numbers.put(line.substring(tab + 1), number++);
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
    Integer number = numbers.get(text.substring(0, length));
    return number != null && text.startsWith(name, text.length() - name.length() - 1) ? number : -1;
  }

  /** A filter for those of its tests whose numbers are given. */
  public Filter only(BitSet wanted) {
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
