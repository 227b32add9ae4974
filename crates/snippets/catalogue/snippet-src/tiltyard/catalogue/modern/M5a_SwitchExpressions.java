package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "M5",
    goal = "Switch as an expression",
    inputFactoryContainer = M5a_SwitchExpressions_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_17)
public final class M5a_SwitchExpressions {
  private M5a_SwitchExpressions() {
    throw new UnsupportedOperationException("Static class");
  }

  /** Arms with several labels give the value. */
  @SetteRequiredStatementCoverage(100)
  public static int arrows(int month) {
    return switch (month) {
      case 4, 6, 9, 11 -> 30;
      case 2 -> 28;
      default -> 31;
    };
  }

  /** An arm is a block that branches before it yields. */
  @SetteRequiredStatementCoverage(100)
  public static int yields(String unit, int amount) {
    return switch (unit) {
      case "dozen" -> {
        if (amount * 12 == 1728) {
          yield -1;
        }
        yield amount * 12;
      }
      default -> amount;
    };
  }
}
