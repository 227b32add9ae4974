package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

@SetteSnippetContainer(
    category = "L4",
    goal = "Lists, sets and maps",
    inputFactoryContainer = L4_Collections_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class L4_Collections {
  private L4_Collections() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The list must have a size and a certain element. */
  @SetteRequiredStatementCoverage(100)
  public static int listContains(List<Integer> numbers) {
    if (numbers.size() == 3 && numbers.contains(55)) {
      return 1;
    }
    return 0;
  }

  /** The map must have a certain key, with a value in a range. */
  @SetteRequiredStatementCoverage(100)
  public static int mapEntry(Map<String, Integer> stock) {
    Integer count = stock.get("lances");
    if (count != null && count > 20) {
      return 1;
    }
    return 0;
  }

  /** The comparison happens inside a hash set. */
  @SetteRequiredStatementCoverage(100)
  public static int duplicates(int a, int b, int c) {
    Set<Integer> seen = new HashSet<>(Arrays.asList(a + 100, 2 * b, c - 100));
    if (seen.size() == 1) {
      return 1;
    }
    return 0;
  }

  /** The list must be one that cannot be changed. */
  @SetteRequiredStatementCoverage(100)
  public static int unmodifiable(List<String> words) {
    try {
      words.add("more");
      return 0;
    } catch (UnsupportedOperationException e) {
      return 1;
    }
  }

  /** Sorting comes between the inputs and the condition. */
  @SetteRequiredStatementCoverage(100)
  public static int median(int a, int b, int c) {
    PriorityQueue<Integer> queue = new PriorityQueue<>(Arrays.asList(a, b, c));
    int least = queue.remove();
    if (queue.remove() - least == 613) {
      return 1;
    }
    return 0;
  }
}
