package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.math.BigInteger;

public final class L1_Arithmetic_Inputs {
  private L1_Arithmetic_Inputs() {}

  public static SnippetInputContainer negativeAbs() {
    return new SnippetInputContainer(1).addByParameters(Integer.MIN_VALUE).addByParameters(0);
  }

  public static SnippetInputContainer squareRoot() {
    return new SnippetInputContainer(1).addByParameters(15_227.56).addByParameters(0.0);
  }

  public static SnippetInputContainer trigonometry() {
    return new SnippetInputContainer(1).addByParameters(1.6).addByParameters(0.0);
  }

  public static SnippetInputContainer exactProduct() {
    return new SnippetInputContainer(2).addByParameters(100_000, 100_000).addByParameters(2, 3);
  }

  public static SnippetInputContainer bigPrime() {
    return new SnippetInputContainer(1)
        .addByParameters(BigInteger.ONE.shiftLeft(89).subtract(BigInteger.ONE))
        .addByParameters(BigInteger.TEN);
  }
}
