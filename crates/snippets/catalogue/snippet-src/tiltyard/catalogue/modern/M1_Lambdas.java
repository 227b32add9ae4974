package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteIncludeCoverage;
import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

@SetteSnippetContainer(
    category = "M1",
    goal = "Lambdas and method references",
    inputFactoryContainer = M1_Lambdas_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_8)
public final class M1_Lambdas {
  private M1_Lambdas() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The branch lies in a lambda, which is a synthetic method behind invokedynamic. */
  @SetteRequiredStatementCoverage(100)
  public static int branchInLambda(int x) {
    IntUnaryOperator step =
        value -> {
          if (value + 11 == 500) {
            return 1;
          }
          return 0;
        };
    return step.applyAsInt(x);
  }

  /** The condition is on a captured variable. */
  @SetteRequiredStatementCoverage(100)
  public static int capturedValue(int x, int y) {
    IntPredicate completes = value -> value + x == 1000;
    if (x > 600 && completes.test(y)) {
      return 1;
    }
    return 0;
  }

  /** The test must supply a function, and one with a certain result. */
  @SetteRequiredStatementCoverage(100)
  public static int functionParameter(IntUnaryOperator function) {
    if (function.applyAsInt(3) == 9) {
      return 1;
    }
    return 0;
  }

  /** The function must give different answers for two arguments. */
  @SetteRequiredStatementCoverage(100)
  public static int choosyPredicate(Predicate<String> accepts) {
    if (accepts.test("knight") && !accepts.test("knave")) {
      return 1;
    }
    return 0;
  }

  /** The data flows through method references that the library composes. */
  @SetteRequiredStatementCoverage(100)
  public static int composedReferences(String text) {
    Function<String, String> trim = String::trim;
    if (text.length() == 8 && trim.andThen(String::length).apply(text) == 5) {
      return 1;
    }
    return 0;
  }

  /** The lambda is made for every input, but its lines run for one only. */
  @SetteRequiredStatementCoverage(100)
  public static int deferredLambda(int x) {
    IntSupplier later =
        () -> {
          return x + 1;
        };
    return x - 1 == 1998 ? later.getAsInt() : 0;
  }

  /** The lines lie in an interface's default method. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(classes = Greeter.class, methods = "greet(int)")
  public static String defaultMethod(int hour) {
    Greeter greeter = () -> "squire";
    return greeter.greet(hour);
  }
}
