package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "B1",
    goal = "Values of each primitive type",
    inputFactoryContainer = B1a_Types_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class B1a_Types {
  private B1a_Types() {
    throw new UnsupportedOperationException("Static class");
  }

  /** Both truth values are needed. This is the floor: any generator should reach it. */
  @SetteRequiredStatementCoverage(100)
  public static int eitherBoolean(boolean flag) {
    if (flag) {
      return 1;
    }
    return 0;
  }

  /** One byte of 256, and a negative one. */
  @SetteRequiredStatementCoverage(100)
  public static int oneByte(byte b) {
    if (b == -77) {
      return 1;
    }
    return 0;
  }

  /** A character outside Latin-1, which generators of printable ASCII never make. */
  @SetteRequiredStatementCoverage(100)
  public static int cyrillicChar(char c) {
    if (c >= '\u0430' && c <= '\u044f') {
      return 1;
    }
    return 0;
  }

  /** A value that does not fit in 32 bits, and is not a constant of the class. */
  @SetteRequiredStatementCoverage(100)
  public static int wideLong(long n) {
    if (n / 3 == 4_000_000_000_123L) {
      return 1;
    }
    return 0;
  }

  /** A narrow interval between two floats, without either end. */
  @SetteRequiredStatementCoverage(100)
  public static int narrowFloat(float x) {
    if (x > 0.3141f && x < 0.3142f) {
      return 1;
    }
    return 0;
  }

  /** Only NaN differs from itself, and solvers over the reals have no such value. */
  @SetteRequiredStatementCoverage(100)
  public static int notANumber(double x) {
    if (x != x) {
      return 1;
    }
    return 0;
  }

  /** Negative zero equals zero, and shows only in a division. */
  @SetteRequiredStatementCoverage(100)
  public static int negativeZero(double x) {
    if (x == 0 && 1 / x < 0) {
      return 1;
    }
    return 0;
  }
}
