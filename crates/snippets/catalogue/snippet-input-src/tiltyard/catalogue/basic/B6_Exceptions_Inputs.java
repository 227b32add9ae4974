package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.io.IOException;

public final class B6_Exceptions_Inputs {
  private B6_Exceptions_Inputs() {}

  public static SnippetInputContainer throwsChecked() {
    return new SnippetInputContainer(1)
        .addByExpectedAndParameters(IOException.class, 404)
        .addByParameters(0);
  }

  public static SnippetInputContainer catchesDivision() {
    return new SnippetInputContainer(2).addByParameters(1, 1234).addByParameters(1, 0);
  }

  public static SnippetInputContainer twoHandlers() {
    return new SnippetInputContainer(2)
        .addByParameters(new int[1], 0)
        .addByParameters(null, 0)
        .addByParameters(new int[1], 1);
  }

  public static SnippetInputContainer carriedCode() {
    return new SnippetInputContainer(1)
        .addByParameters(777)
        .addByParameters(101)
        .addByParameters(0);
  }

  public static SnippetInputContainer throwsError() {
    return new SnippetInputContainer(1)
        .addByExpectedAndParameters(AssertionError.class, -51)
        .addByParameters(0);
  }

  public static SnippetInputContainer suppressedOnClose() {
    return new SnippetInputContainer(1).addByParameters(66).addByParameters(11).addByParameters(0);
  }
}
