package tiltyard.catalogue.natives;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class N10_Native_Inputs {
  private N10_Native_Inputs() {}

  public static SnippetInputContainer callsNative() {
    return new SnippetInputContainer(1).addByParameters(1);
  }

  public static SnippetInputContainer nativeResult() {
    return new SnippetInputContainer(1).addByParameters(300).addByParameters(0);
  }
}
