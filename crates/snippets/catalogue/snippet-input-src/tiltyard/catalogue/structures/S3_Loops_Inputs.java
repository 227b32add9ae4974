package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class S3_Loops_Inputs {
  private S3_Loops_Inputs() {}

  public static SnippetInputContainer listOfFour() {
    return new SnippetInputContainer(1).addByParameters(chain(4)).addByParameters(chain(1));
  }

  public static SnippetInputContainer cycle() {
    Link ring = chain(2);
    ring.next.next = ring;
    return new SnippetInputContainer(1).addByParameters(ring).addByParameters(chain(2));
  }

  public static SnippetInputContainer arrayOfPoints() {
    Point far = new Point();
    far.x = 101;
    return new SnippetInputContainer(1)
        .addByParameters((Object) new Point[] {far, far})
        .addByParameters((Object) new Point[0]);
  }

  private static Link chain(int length) {
    Link head = new Link();
    head.next = length > 1 ? chain(length - 1) : null;
    return head;
  }
}
