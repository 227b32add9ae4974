package tiltyard.catalogue.reflection;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class R3_Objects_Inputs {
  private R3_Objects_Inputs() {}

  public static SnippetInputContainer privateField() {
    return new SnippetInputContainer(1)
        .addByParameters(new Safe(1789))
        .addByParameters(new Safe(0));
  }

  public static SnippetInputContainer dynamicProxy() {
    return new SnippetInputContainer(1).addByParameters(750).addByParameters(0);
  }
}
