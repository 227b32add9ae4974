package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.math.BigInteger;

@SetteSnippetContainer(
    category = "L1",
    goal = "The class Math, and big numbers",
    inputFactoryContainer = L1_Arithmetic_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_8)
public final class L1_Arithmetic {
  private L1_Arithmetic() {
    throw new UnsupportedOperationException("Static class");
  }

  /** One int alone has a negative absolute value. */
  @SetteRequiredStatementCoverage(100)
  public static int negativeAbs(int x) {
    if (Math.abs(x) < 0) {
      return 1;
    }
    return 0;
  }

  /** The square root is computed natively, so its inverse must be known or searched for. */
  @SetteRequiredStatementCoverage(100)
  public static int squareRoot(double x) {
    if (Math.abs(Math.sqrt(x) - 123.4) < 0.01) {
      return 1;
    }
    return 0;
  }

  /** Two transcendental conditions hold together in narrow windows only. */
  @SetteRequiredStatementCoverage(100)
  public static int trigonometry(double angle) {
    if (Math.sin(angle) > 0.999 && Math.cos(angle) < 0) {
      return 1;
    }
    return 0;
  }

  /** The branch is an overflow check inside the library. */
  @SetteRequiredStatementCoverage(100)
  public static int exactProduct(int x, int y) {
    try {
      return Math.multiplyExact(x, y);
    } catch (ArithmeticException e) {
      return -1;
    }
  }

  /** A prime of more than 64 bits, as an object. */
  @SetteRequiredStatementCoverage(100)
  public static int bigPrime(BigInteger n) {
    if (n.bitLength() > 64 && n.bitLength() < 200 && n.isProbablePrime(20)) {
      return 1;
    }
    return 0;
  }
}
