package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class M5b_SwitchPatterns_Inputs {
  private M5b_SwitchPatterns_Inputs() {}

  public static SnippetInputContainer typePatterns() {
    return new SnippetInputContainer(1)
        .addByParameters(1)
        .addByParameters("a")
        .addByParameters(new int[0])
        .addByParameters(1.0);
  }

  public static SnippetInputContainer guarded() {
    return new SnippetInputContainer(1)
        .addByParameters(533)
        .addByParameters(1)
        .addByParameters("a");
  }

  public static SnippetInputContainer nullCase() {
    return new SnippetInputContainer(1)
        .addByParameters((Object) null)
        .addByParameters("gauntlet")
        .addByParameters("");
  }

  public static SnippetInputContainer exhaustive() {
    return new SnippetInputContainer(1)
        .addByParameters(new Shape.Circle(1))
        .addByParameters(new Shape.Square(1))
        .addByParameters(new Shape.Pair(null, null));
  }

  public static SnippetInputContainer deconstructed() {
    return new SnippetInputContainer(1)
        .addByParameters(new Shape.Pair(new Shape.Circle(2), new Shape.Square(4)))
        .addByParameters(new Shape.Circle(1));
  }
}
