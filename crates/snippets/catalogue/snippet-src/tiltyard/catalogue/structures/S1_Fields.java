package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "S1",
    goal = "Objects with public fields",
    inputFactoryContainer = S1_Fields_Inputs.class)
public final class S1_Fields {
  private S1_Fields() {
    throw new UnsupportedOperationException("Static class");
  }

  /** An object must be made; any will do. */
  @SetteRequiredStatementCoverage(100)
  public static int readsFields(Point point) {
    return point.x + point.y;
  }

  /** Both null and an object are needed. */
  @SetteRequiredStatementCoverage(100)
  public static int nullOrNot(Point point) {
    if (point == null) {
      return -1;
    }
    return point.x;
  }
}
