package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class L3_Wrappers_Inputs {
  private L3_Wrappers_Inputs() {}

  public static SnippetInputContainer parsed() {
    return new SnippetInputContainer(1)
        .addByParameters("933")
        .addByParameters("1")
        .addByParameters("x");
  }

  public static SnippetInputContainer equalNotSame() {
    return new SnippetInputContainer(2)
        .addByParameters(Integer.valueOf(100_000), Integer.valueOf(100_000))
        .addByParameters(1, 2);
  }

  public static SnippetInputContainer threeValued() {
    return new SnippetInputContainer(1)
        .addByParameters((Object) null)
        .addByParameters(true)
        .addByParameters(false);
  }
}
