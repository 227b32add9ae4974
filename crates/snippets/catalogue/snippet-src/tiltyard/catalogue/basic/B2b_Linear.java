package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "B2",
    goal = "Linear constraints",
    inputFactoryContainer = B2b_Linear_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class B2b_Linear {
  private B2b_Linear() {
    throw new UnsupportedOperationException("Static class");
  }

  /** One equation, whose solution is not a constant of the class. */
  @SetteRequiredStatementCoverage(100)
  public static int oneEquation(int x) {
    if (7 * x + 13 == 86_428) {
      return 1;
    }
    return 0;
  }

  /** Two equations that must hold together. */
  @SetteRequiredStatementCoverage(100)
  public static int twoEquations(int x, int y) {
    if (3 * x + 2 * y == 1201 && x - y == 92) {
      return 1;
    }
    return 0;
  }

  /** A thin strip of the plane, in floating point. */
  @SetteRequiredStatementCoverage(100)
  public static int thinStrip(double x, double y) {
    double distance = 2.5 * x - y;
    if (distance > 100.25 && distance < 100.26) {
      return 1;
    }
    return 0;
  }

  /** An even number is never odd, even after an overflow; a search never learns that. */
  @SetteRequiredStatementCoverage(100.0 * 2 / 3)
  public static int noSolution(int x, int y) {
    if (4 * x + 6 * y == 1001) {
      return 1;
    }
    return 0;
  }
}
