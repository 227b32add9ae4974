package tiltyard.catalogue.reflection;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class R1_Classes_Inputs {
  private R1_Classes_Inputs() {}

  public static SnippetInputContainer kindOfClass() {
    return new SnippetInputContainer(1)
        .addByParameters(Runnable.class)
        .addByParameters(int[].class)
        .addByParameters(String.class);
  }

  public static SnippetInputContainer loadedByName() {
    return new SnippetInputContainer(1)
        .addByParameters("java.lang.Long")
        .addByParameters("java.lang.String")
        .addByParameters("x");
  }

  public static SnippetInputContainer annotatedClass() {
    return new SnippetInputContainer(1).addByParameters(Safe.class).addByParameters(String.class);
  }
}
