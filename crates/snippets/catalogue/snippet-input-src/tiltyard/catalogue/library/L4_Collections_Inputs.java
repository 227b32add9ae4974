package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;

public final class L4_Collections_Inputs {
  private L4_Collections_Inputs() {}

  public static SnippetInputContainer listContains() {
    return new SnippetInputContainer(1)
        .addByParameters(Arrays.asList(1, 55, 2))
        .addByParameters(Arrays.asList(1));
  }

  public static SnippetInputContainer mapEntry() {
    return new SnippetInputContainer(1)
        .addByParameters(Collections.singletonMap("lances", 21))
        .addByParameters(Collections.emptyMap());
  }

  public static SnippetInputContainer duplicates() {
    return new SnippetInputContainer(3).addByParameters(0, 50, 200).addByParameters(0, 0, 0);
  }

  public static SnippetInputContainer unmodifiable() {
    return new SnippetInputContainer(1)
        .addByParameters(Collections.emptyList())
        .addByParameters(new ArrayList<String>());
  }

  public static SnippetInputContainer median() {
    return new SnippetInputContainer(3).addByParameters(613, 0, 1000).addByParameters(0, 0, 0);
  }
}
