package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "Others",
    goal = "Anonymous classes",
    inputFactoryContainer = Others_Anonymous_Inputs.class)
public final class Others_Anonymous {
  private Others_Anonymous() {
    throw new UnsupportedOperationException("Static class");
  }

  /** Some of the lines belong to another class file, and depend on a captured value. */
  @SetteRequiredStatementCoverage(100)
  public static int anonymousClass(final int x) {
    Comparable<Integer> near =
        new Comparable<Integer>() {
          @Override
          public int compareTo(Integer other) {
            if (x - other == 19) {
              return 0;
            }
            return 1;
          }
        };
    return near.compareTo(600);
  }
}
