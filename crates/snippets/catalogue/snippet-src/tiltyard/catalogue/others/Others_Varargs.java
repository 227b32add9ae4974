package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "Others",
    goal = "Variable arguments",
    inputFactoryContainer = Others_Varargs_Inputs.class)
public final class Others_Varargs {
  private Others_Varargs() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The number of arguments and their sum both matter. */
  @SetteRequiredStatementCoverage(100)
  public static int sumOfFour(int... numbers) {
    int sum = 0;
    for (int number : numbers) {
      sum += number;
    }
    if (numbers.length == 4 && sum == 100) {
      return 1;
    }
    return 0;
  }

  /** The arguments are objects, of two given classes in a given order. */
  @SetteRequiredStatementCoverage(100)
  public static int mixedArguments(String first, Object... rest) {
    if (rest.length == 2 && rest[0] instanceof Integer && rest[1] instanceof String) {
      return 1;
    }
    return 0;
  }
}
