package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

@SetteSnippetContainer(
    category = "M2",
    goal = "Streams and Optional",
    inputFactoryContainer = M2_Streams_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_8)
public final class M2_Streams {
  private M2_Streams() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The loop and its branch are hidden in a pipeline. */
  @SetteRequiredStatementCoverage(100)
  public static int filteredCount(int[] numbers) {
    if (Arrays.stream(numbers).filter(n -> n > 50 && n % 2 == 1).count() == 3) {
      return 1;
    }
    return 0;
  }

  /** The input bounds a range that is mapped and summed. */
  @SetteRequiredStatementCoverage(100)
  public static int sumOfSquares(int n) {
    if (IntStream.rangeClosed(1, Math.min(n, 100)).map(i -> i * i).sum() == 17_575) {
      return 1;
    }
    return 0;
  }

  /** A collector groups the words, and one group must have two. */
  @SetteRequiredStatementCoverage(100)
  public static int grouped(List<String> words) {
    Map<Integer, Long> byLength =
        words.stream().collect(Collectors.groupingBy(String::length, Collectors.counting()));
    if (byLength.getOrDefault(4, 0L) == 2) {
      return 1;
    }
    return 0;
  }

  /** The parameter is a stream, which can be used only once. */
  @SetteRequiredStatementCoverage(100)
  public static int streamParameter(Stream<String> words) {
    if (words.anyMatch("shield"::equals)) {
      return 1;
    }
    return 0;
  }

  /** The stream has no end, and is cut off lazily. */
  @SetteRequiredStatementCoverage(100)
  public static int lazySearch(int start) {
    int found =
        IntStream.iterate(start, n -> n + 1).filter(n -> n % 1000 == 0).findFirst().getAsInt();
    if (found == 42_000) {
      return 1;
    }
    return 0;
  }

  /** The Optional must be empty, full, and full with a certain content. */
  @SetteRequiredStatementCoverage(100)
  public static int optionalChain(Optional<String> name) {
    if (!name.isPresent()) {
      return -1;
    }
    if (name.map(String::length).filter(length -> length == 6).isPresent()) {
      return 1;
    }
    return 0;
  }

  /** The lambda runs in the threads of the common pool. */
  @SetteRequiredStatementCoverage(100)
  public static int parallelSum(int factor) {
    if (IntStream.range(0, 100).parallel().map(i -> i * factor).sum() == 84_150) {
      return 1;
    }
    return 0;
  }
}
