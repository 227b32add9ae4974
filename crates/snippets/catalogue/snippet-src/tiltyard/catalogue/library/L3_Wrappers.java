package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "L3",
    goal = "Boxed values",
    inputFactoryContainer = L3_Wrappers_Inputs.class)
public final class L3_Wrappers {
  private L3_Wrappers() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The string must parse, and to one number that is not written in the class. */
  @SetteRequiredStatementCoverage(100)
  public static int parsed(String text) {
    try {
      if (Integer.parseInt(text) * 2 == 1866) {
        return 1;
      }
      return 0;
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  /** Two boxes must be equal and not identical, which small values never are. */
  @SetteRequiredStatementCoverage(100)
  public static int equalNotSame(Integer a, Integer b) {
    if (a != b && a.equals(b)) {
      return 1;
    }
    return 0;
  }

  /** A Boolean has three values. */
  @SetteRequiredStatementCoverage(100)
  public static int threeValued(Boolean answer) {
    if (answer == null) {
      return -1;
    }
    if (answer) {
      return 1;
    }
    return 0;
  }
}
