package tiltyard.catalogue.generics;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import java.util.List;

@SetteSnippetContainer(
    category = "G1",
    goal = "Generic methods",
    inputFactoryContainer = G1_Methods_Inputs.class)
public final class G1_Methods {
  private G1_Methods() {
    throw new UnsupportedOperationException("Static class");
  }

  /** A type variable must be bound to two different classes. */
  @SetteRequiredStatementCoverage(100)
  public static <T> int typeOfValue(T value) {
    if (value instanceof Double) {
      return 2;
    }
    if (value instanceof String) {
      return 1;
    }
    return 0;
  }

  /** The bound refers to itself, and all three values must have one type. */
  @SetteRequiredStatementCoverage(100)
  public static <T extends Comparable<T>> int recursiveBound(T low, T value, T high) {
    if (low.compareTo(value) < 0 && value.compareTo(high) < 0) {
      return 1;
    }
    return 0;
  }

  /** The elements' type is erased from the descriptor, and stands only in the signature. */
  @SetteRequiredStatementCoverage(100)
  public static int wildcard(List<? extends Number> numbers) {
    if (numbers.size() >= 2 && numbers.get(1).doubleValue() > 99.5) {
      return 1;
    }
    return 0;
  }
}
