package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "B2",
    goal = "If, the conditional operator and switch",
    inputFactoryContainer = B2a_Conditionals_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class B2a_Conditionals {
  private B2a_Conditionals() {
    throw new UnsupportedOperationException("Static class");
  }

  /** Three nested conditions, each on its own parameter. */
  @SetteRequiredStatementCoverage(100)
  public static int nested(int x, int y, int z) {
    if (x == 17) {
      if (y == -230) {
        if (z == 4051) {
          return 3;
        }
        return 2;
      }
      return 1;
    }
    return 0;
  }

  /** The conditions choose values, and the branch depends on their sum. */
  @SetteRequiredStatementCoverage(100)
  public static int chosenValues(int x, int y) {
    int sum = (x > 500 ? 1 : 10) + (y < -500 ? 100 : 1000);
    if (sum == 101) {
      return 1;
    }
    return 0;
  }

  /** The labels of a sparse switch lie in a table, not among the constants. */
  @SetteRequiredStatementCoverage(100)
  public static int sparseSwitch(int code) {
    switch (code) {
      case -90_210:
        return 1;
      case 4711:
        return 2;
      case 1_234_567:
        return 3;
      default:
        return 0;
    }
  }

  /** A switch on strings compiles to hash codes and equals; two of these labels share a hash. */
  @SetteRequiredStatementCoverage(100)
  public static int stringSwitch(String word) {
    switch (word) {
      case "Aa":
        return 1;
      case "BB":
        return 2;
      case "tilt":
        return 3;
      default:
        return 0;
    }
  }

  /** One line cannot be reached, and the generator must still finish the rest. */
  @SetteRequiredStatementCoverage(100.0 * 4 / 5)
  public static int deadBranch(int x) {
    if (x > 10) {
      if (x < 5) {
        return -1;
      }
      return 1;
    }
    return 0;
  }
}
