package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteIncludeCoverage;
import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "B5",
    goal = "Calls and recursion",
    inputFactoryContainer = B5_Calls_Inputs.class)
public final class B5_Calls {
  private static int streak;

  private B5_Calls() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The branches lie in a private method, which only the snippet can reach. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(classes = B5_Calls.class, methods = "grade(int)")
  public static int privateCallee(int points) {
    return grade(points - 400);
  }

  /** The condition is on what another method returns. */
  @SetteRequiredStatementCoverage(100)
  public static int calleeResult(int x) {
    if (twist(x) == 9001) {
      return 1;
    }
    return 0;
  }

  /** The result of a recursion decides; large inputs overflow the stack. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(classes = B5_Calls.class, methods = "triangle(int)")
  public static int recursion(int n) {
    if (triangle(n) == 820) {
      return 1;
    }
    return 0;
  }

  /** Two methods call each other, and the depth must be odd and large. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(
      classes = {B5_Calls.class, B5_Calls.class},
      methods = {"isEven(int)", "isOdd(int)"})
  public static int mutualRecursion(int n) {
    if (n > 200 && n < 300 && isOdd(n)) {
      return 1;
    }
    return 0;
  }

  /** A static field remembers earlier calls, so one test must call three times in a row. */
  @SetteRequiredStatementCoverage(100)
  public static int remembersCalls(int x) {
    streak = x == 7 ? streak + 1 : 0;
    if (streak == 3) {
      return 1;
    }
    return 0;
  }

  private static int grade(int points) {
    if (points == 90) {
      return 2;
    }
    if (points > 50 && points < 60) {
      return 1;
    }
    return 0;
  }

  private static int twist(int x) {
    return 3 * x - 5;
  }

  private static int triangle(int n) {
    if (n <= 0) {
      return 0;
    }
    return n + triangle(n - 1);
  }

  private static boolean isEven(int n) {
    return n == 0 || isOdd(n - 1);
  }

  private static boolean isOdd(int n) {
    return n != 0 && isEven(n - 1);
  }
}
