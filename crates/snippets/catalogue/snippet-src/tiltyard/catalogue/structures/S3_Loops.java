package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "S3",
    goal = "Loops over structures",
    inputFactoryContainer = S3_Loops_Inputs.class)
public final class S3_Loops {
  private S3_Loops() {
    throw new UnsupportedOperationException("Static class");
  }

  /** A linked list of four nodes must be built by assigning fields. */
  @SetteRequiredStatementCoverage(100)
  public static int listOfFour(Link head) {
    int length = 0;
    for (Link link = head; link != null && length < 10; link = link.next) {
      length++;
    }
    if (length == 4) {
      return 1;
    }
    return 0;
  }

  /** The list must lead back to itself. */
  @SetteRequiredStatementCoverage(100)
  public static int cycle(Link head) {
    Link link = head;
    for (int step = 0; link != null && step < 10; step++) {
      link = link.next;
      if (link == head) {
        return 1;
      }
    }
    return 0;
  }

  /** An array of objects, of which two have a field set. */
  @SetteRequiredStatementCoverage(100)
  public static int arrayOfPoints(Point[] points) {
    int right = 0;
    for (Point point : points) {
      if (point.x > 100) {
        right++;
      }
    }
    if (right == 2) {
      return 1;
    }
    return 0;
  }
}
