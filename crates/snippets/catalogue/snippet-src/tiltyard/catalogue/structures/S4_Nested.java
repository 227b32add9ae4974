package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "S4",
    goal = "Structures within structures",
    inputFactoryContainer = S4_Nested_Inputs.class)
public final class S4_Nested {
  private S4_Nested() {
    throw new UnsupportedOperationException("Static class");
  }

  /** Two inner objects must be made, attached and filled in. */
  @SetteRequiredStatementCoverage(100)
  public static int innerFields(Box box) {
    if (box.high.x - box.low.x == 30 && box.high.y > box.low.y) {
      return 1;
    }
    return 0;
  }

  /** An inner object must be shared by two fields. */
  @SetteRequiredStatementCoverage(100)
  public static int sharedInner(Box box) {
    if (box.low != null && box.low == box.high) {
      return 1;
    }
    return 0;
  }
}
