package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

public final class M2_Streams_Inputs {
  private M2_Streams_Inputs() {}

  public static SnippetInputContainer filteredCount() {
    return new SnippetInputContainer(1)
        .addByParameters(new int[] {51, 53, 55})
        .addByParameters(new int[0]);
  }

  public static SnippetInputContainer sumOfSquares() {
    return new SnippetInputContainer(1).addByParameters(37).addByParameters(0);
  }

  public static SnippetInputContainer grouped() {
    return new SnippetInputContainer(1)
        .addByParameters(Arrays.asList("helm", "mail"))
        .addByParameters(Arrays.asList("a"));
  }

  public static SnippetInputContainer streamParameter() {
    return new SnippetInputContainer(1)
        .addByParameters(Stream.of("shield"))
        .addByParameters(Stream.empty());
  }

  public static SnippetInputContainer lazySearch() {
    return new SnippetInputContainer(1).addByParameters(41_500).addByParameters(0);
  }

  public static SnippetInputContainer optionalChain() {
    return new SnippetInputContainer(1)
        .addByParameters(Optional.empty())
        .addByParameters(Optional.of("squire"))
        .addByParameters(Optional.of(""));
  }

  public static SnippetInputContainer parallelSum() {
    return new SnippetInputContainer(1).addByParameters(17).addByParameters(0);
  }
}
