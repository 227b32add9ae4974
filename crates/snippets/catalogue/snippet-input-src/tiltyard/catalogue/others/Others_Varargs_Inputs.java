package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class Others_Varargs_Inputs {
  private Others_Varargs_Inputs() {}

  public static SnippetInputContainer sumOfFour() {
    return new SnippetInputContainer(1)
        .addByParameters(new int[] {10, 20, 30, 40})
        .addByParameters(new int[0]);
  }

  public static SnippetInputContainer mixedArguments() {
    return new SnippetInputContainer(2)
        .addByParameters("a", new Object[] {1, "b"})
        .addByParameters("a", new Object[0]);
  }
}
