package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteIncludeCoverage;
import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "M4",
    goal = "Sealed types and instanceof patterns",
    inputFactoryContainer = M4_Sealed_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_17)
public final class M4_Sealed {
  private M4_Sealed() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The interface is sealed and cannot be mocked: each permitted class must be made. */
  @SetteRequiredStatementCoverage(100)
  public static int eachPermitted(Shape shape) {
    if (shape instanceof Shape.Circle) {
      return 1;
    }
    if (shape instanceof Shape.Square) {
      return 2;
    }
    return 3;
  }

  /** A pattern binds a variable, which the same condition goes on to test. */
  @SetteRequiredStatementCoverage(100)
  public static int boundVariable(Object thing) {
    if (thing instanceof Shape.Circle circle && circle.radius() == 360) {
      return 1;
    }
    return 0;
  }

  /** A tree of sealed types must be three levels deep. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(
      classes = M4_Sealed.class,
      methods = "depth(tiltyard.catalogue.modern.Shape)")
  public static int recursiveType(Shape shape) {
    if (depth(shape) == 3) {
      return 1;
    }
    return 0;
  }

  /** One branch of a sealed class is open again, and only a new subclass gets through. */
  @SetteRequiredStatementCoverage(100)
  public static int reopened(Rank rank) {
    if (rank instanceof Rank.Guest && rank.level() > 0) {
      return 1;
    }
    return 0;
  }

  private static int depth(Shape shape) {
    if (shape instanceof Shape.Pair pair) {
      return 1 + Math.max(depth(pair.left()), depth(pair.right()));
    }
    return 1;
  }
}
