package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class S2_Conditions_Inputs {
  private S2_Conditions_Inputs() {}

  public static SnippetInputContainer assignedFields() {
    return new SnippetInputContainer(1)
        .addByParameters(point(12, -34))
        .addByParameters(new Point());
  }

  public static SnippetInputContainer aliased() {
    Point both = new Point();
    return new SnippetInputContainer(2)
        .addByParameters(both, both)
        .addByParameters(new Point(), new Point());
  }

  private static Point point(int x, int y) {
    Point point = new Point();
    point.x = x;
    point.y = y;
    return point;
  }
}
