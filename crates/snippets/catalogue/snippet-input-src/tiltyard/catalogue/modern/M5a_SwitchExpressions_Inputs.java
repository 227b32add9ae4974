package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class M5a_SwitchExpressions_Inputs {
  private M5a_SwitchExpressions_Inputs() {}

  public static SnippetInputContainer arrows() {
    return new SnippetInputContainer(1).addByParameters(4).addByParameters(2).addByParameters(1);
  }

  public static SnippetInputContainer yields() {
    return new SnippetInputContainer(2)
        .addByParameters("dozen", 144)
        .addByParameters("dozen", 1)
        .addByParameters("", 1);
  }
}
