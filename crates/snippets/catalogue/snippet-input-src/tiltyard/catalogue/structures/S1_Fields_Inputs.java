package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class S1_Fields_Inputs {
  private S1_Fields_Inputs() {}

  public static SnippetInputContainer readsFields() {
    return new SnippetInputContainer(1).addByParameters(new Point());
  }

  public static SnippetInputContainer nullOrNot() {
    return new SnippetInputContainer(1).addByParameters((Object) null).addByParameters(new Point());
  }
}
