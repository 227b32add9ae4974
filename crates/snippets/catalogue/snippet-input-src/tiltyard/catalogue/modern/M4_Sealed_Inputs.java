package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class M4_Sealed_Inputs {
  private M4_Sealed_Inputs() {}

  public static SnippetInputContainer eachPermitted() {
    return new SnippetInputContainer(1)
        .addByParameters(new Shape.Circle(1))
        .addByParameters(new Shape.Square(1))
        .addByParameters(new Shape.Pair(null, null));
  }

  public static SnippetInputContainer boundVariable() {
    return new SnippetInputContainer(1)
        .addByParameters(new Shape.Circle(360))
        .addByParameters("text");
  }

  public static SnippetInputContainer recursiveType() {
    Shape leaf = new Shape.Square(1);
    return new SnippetInputContainer(1)
        .addByParameters(new Shape.Pair(new Shape.Pair(leaf, leaf), leaf))
        .addByParameters(leaf);
  }

  public static SnippetInputContainer reopened() {
    return new SnippetInputContainer(1)
        .addByParameters(
            new Rank.Guest() {
              @Override
              public int level() {
                return 1;
              }
            })
        .addByParameters(new Rank.Knight());
  }
}
