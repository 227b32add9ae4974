package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "B1",
    goal = "Arithmetic, bitwise and shift operators, as the JVM defines them",
    inputFactoryContainer = B1b_Operators_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class B1b_Operators {
  private B1b_Operators() {
    throw new UnsupportedOperationException("Static class");
  }

  /** Holds only where addition wraps round, which unbounded integers never do. */
  @SetteRequiredStatementCoverage(100)
  public static int additionOverflows(int x, int y) {
    if (x > 0 && y > 0 && x + y < 0) {
      return 1;
    }
    return 0;
  }

  /** The remainder takes the sign of the dividend. */
  @SetteRequiredStatementCoverage(100)
  public static int negativeRemainder(int x) {
    if (x % 97 == -41) {
      return 1;
    }
    return 0;
  }

  /** Sixteen bits must be right at once, and no constant gives them. */
  @SetteRequiredStatementCoverage(100)
  public static int maskedBits(int x) {
    if (((x ^ 0x5a5a5a5a) & 0x0ff00ff0) == 0x01200340) {
      return 1;
    }
    return 0;
  }

  /** The two right shifts differ only for negative values, and the distance is taken modulo 32. */
  @SetteRequiredStatementCoverage(100)
  public static int shiftsDiffer(int x, int distance) {
    if (distance > 32 && x >> distance != x >>> distance) {
      return 1;
    }
    return 0;
  }

  /** The cast drops the high bits, so the value must be large with given low ones. */
  @SetteRequiredStatementCoverage(100)
  public static int narrowingCast(int x) {
    if (x > 100_000 && (short) x == -2) {
      return 1;
    }
    return 0;
  }

  /** Adding one is lost to rounding only from 2 to the 53rd on. */
  @SetteRequiredStatementCoverage(100)
  public static int absorbedByRounding(double x) {
    if (x + 1 == x && x < 1e17 && x > 0) {
      return 1;
    }
    return 0;
  }
}
