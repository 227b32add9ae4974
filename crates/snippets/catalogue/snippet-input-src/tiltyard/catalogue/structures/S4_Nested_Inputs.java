package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class S4_Nested_Inputs {
  private S4_Nested_Inputs() {}

  public static SnippetInputContainer innerFields() {
    return new SnippetInputContainer(1).addByParameters(box(30, 1)).addByParameters(box(0, 0));
  }

  public static SnippetInputContainer sharedInner() {
    Box flat = box(0, 0);
    flat.high = flat.low;
    return new SnippetInputContainer(1).addByParameters(flat).addByParameters(new Box());
  }

  private static Box box(int width, int height) {
    Box box = new Box();
    box.low = new Point();
    box.high = new Point();
    box.high.x = width;
    box.high.y = height;
    return box;
  }
}
