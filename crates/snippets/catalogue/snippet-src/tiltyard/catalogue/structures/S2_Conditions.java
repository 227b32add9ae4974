package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "S2",
    goal = "Conditions on public fields",
    inputFactoryContainer = S2_Conditions_Inputs.class)
public final class S2_Conditions {
  private S2_Conditions() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The fields have no setter and no constructor, so a test must assign them. */
  @SetteRequiredStatementCoverage(100)
  public static int assignedFields(Point point) {
    if (point.x == 12 && point.y == -34) {
      return 1;
    }
    return 0;
  }

  /** Both parameters must be the same object, which shows only through a write. */
  @SetteRequiredStatementCoverage(100)
  public static int aliased(Point a, Point b) {
    a.x = 1;
    b.x = 2;
    if (a.x == 2) {
      return 1;
    }
    return 0;
  }
}
