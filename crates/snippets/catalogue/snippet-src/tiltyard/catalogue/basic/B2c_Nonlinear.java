package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "B2",
    goal = "Non-linear constraints",
    inputFactoryContainer = B2c_Nonlinear_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class B2c_Nonlinear {
  private B2c_Nonlinear() {
    throw new UnsupportedOperationException("Static class");
  }

  /** A quadratic equation, beyond solvers for linear arithmetic. */
  @SetteRequiredStatementCoverage(100)
  public static int quadratic(int x) {
    if (x * x - 1000 * x + 221_100 == 0) {
      return 1;
    }
    return 0;
  }

  /** The two primes of a product must be found. */
  @SetteRequiredStatementCoverage(100)
  public static int factors(int p, int q) {
    if (p > 1 && q > 1 && (long) p * q == 1_022_117L) {
      return 1;
    }
    return 0;
  }

  /** A right triangle with large sides: a quadratic equation in three unknowns. */
  @SetteRequiredStatementCoverage(100)
  public static int rightTriangle(short a, short b, short c) {
    if (a > 100 && b > a && a * a + b * b == c * c) {
      return 1;
    }
    return 0;
  }

  /** A hash scatters its input, so being near the answer gives no hint. */
  @SetteRequiredStatementCoverage(100)
  public static int scrambled(int x) {
    int hash = x * 0x9e3779b1;
    hash ^= hash >>> 15;
    if (hash == 1) {
      return 1;
    }
    return 0;
  }
}
