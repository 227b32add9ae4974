package tiltyard.catalogue.generics;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.util.Arrays;

public final class G1_Methods_Inputs {
  private G1_Methods_Inputs() {}

  public static SnippetInputContainer typeOfValue() {
    return new SnippetInputContainer(1)
        .addByParameters(1.5)
        .addByParameters("text")
        .addByParameters(1);
  }

  public static SnippetInputContainer recursiveBound() {
    return new SnippetInputContainer(3).addByParameters(1, 2, 3).addByParameters("b", "a", "c");
  }

  public static SnippetInputContainer wildcard() {
    return new SnippetInputContainer(1)
        .addByParameters(Arrays.asList(1, 100))
        .addByParameters(Arrays.asList(1.0));
  }
}
