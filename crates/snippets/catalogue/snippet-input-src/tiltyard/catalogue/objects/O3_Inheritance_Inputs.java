package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class O3_Inheritance_Inputs {
  private O3_Inheritance_Inputs() {}

  public static SnippetInputContainer whichSubclass() {
    return new SnippetInputContainer(1)
        .addByParameters(new Bird())
        .addByParameters(new Snake())
        .addByParameters((Object) null);
  }

  public static SnippetInputContainer implemented() {
    return new SnippetInputContainer(1)
        .addByParameters(new FixedMeter(88))
        .addByParameters(new FixedMeter(0));
  }

  public static SnippetInputContainer unimplemented() {
    return new SnippetInputContainer(1)
        .addByParameters((Oracle) question -> 42)
        .addByParameters((Oracle) question -> 0);
  }

  public static SnippetInputContainer downcast() {
    return new SnippetInputContainer(1).addByParameters(new Account(-1)).addByParameters("text");
  }
}
