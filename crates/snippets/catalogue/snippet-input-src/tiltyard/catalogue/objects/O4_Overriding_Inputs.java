package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class O4_Overriding_Inputs {
  private O4_Overriding_Inputs() {}

  public static SnippetInputContainer dispatch() {
    return new SnippetInputContainer(1).addByParameters(new Bird()).addByParameters(new Snake());
  }

  public static SnippetInputContainer overriddenEquals() {
    return new SnippetInputContainer(2)
        .addByParameters(new Badge("guard", 7), new Badge("guard", 7))
        .addByParameters(new Badge("guard", 7), new Badge("cook", 7));
  }

  public static SnippetInputContainer newOverride() {
    return new SnippetInputContainer(1)
        .addByParameters(
            new Animal() {
              @Override
              public int legs() {
                return 8;
              }
            })
        .addByParameters(new Bird());
  }
}
