package tiltyard.catalogue.natives;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "N10",
    goal = "Calls into C",
    inputFactoryContainer = N10_Native_Inputs.class)
public final class N10_Native {
  private N10_Native() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The library must be loaded; any input then covers every line. */
  @SetteRequiredStatementCoverage(100)
  public static int callsNative(int x) {
    return Gears.turn(x);
  }

  /** The condition is computed in C, where no bytecode can be analysed. */
  @SetteRequiredStatementCoverage(100)
  public static int nativeResult(int x) {
    if (Gears.turn(x) == 1507) {
      return 1;
    }
    return 0;
  }
}
