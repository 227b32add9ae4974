package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class Others_Anonymous_Inputs {
  private Others_Anonymous_Inputs() {}

  public static SnippetInputContainer anonymousClass() {
    return new SnippetInputContainer(1).addByParameters(619).addByParameters(0);
  }
}
