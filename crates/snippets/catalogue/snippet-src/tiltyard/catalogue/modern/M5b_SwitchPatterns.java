package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "M5",
    goal = "Patterns in switch",
    inputFactoryContainer = M5b_SwitchPatterns_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_21)
public final class M5b_SwitchPatterns {
  private M5b_SwitchPatterns() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The case is chosen by type, in a bootstrap method and not by branches. */
  @SetteRequiredStatementCoverage(100)
  public static int typePatterns(Object thing) {
    return switch (thing) {
      case Integer number -> 1;
      case String text -> 2;
      case int[] numbers -> 3;
      default -> 0;
    };
  }

  /** A guard that fails sends the switch round again. */
  @SetteRequiredStatementCoverage(100)
  public static int guarded(Object thing) {
    return switch (thing) {
      case Integer number when number * 2 == 1066 -> {
        yield 2;
      }
      case Integer number -> 1;
      default -> 0;
    };
  }

  /** Null is a case of its own here, and no exception. */
  @SetteRequiredStatementCoverage(100)
  public static int nullCase(String word) {
    return switch (word) {
      case null -> -1;
      case "gauntlet" -> 1;
      default -> 0;
    };
  }

  /** The switch has no default: it needs each class of a sealed interface. */
  @SetteRequiredStatementCoverage(100)
  public static int exhaustive(Shape shape) {
    return switch (shape) {
      case Shape.Circle circle -> circle.radius();
      case Shape.Square square -> square.side();
      case Shape.Pair pair -> 0;
    };
  }

  /** A nested record pattern says what the whole structure must be. */
  @SetteRequiredStatementCoverage(100)
  public static int deconstructed(Shape shape) {
    if (shape instanceof Shape.Pair(Shape.Circle(int radius), Shape.Square(int side))
        && side == 2 * radius) {
      return 1;
    }
    return 0;
  }
}
