package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.io.IOException;

@SetteSnippetContainer(
    category = "B6",
    goal = "Throwing and catching",
    inputFactoryContainer = B6_Exceptions_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class B6_Exceptions {
  private B6_Exceptions() {
    throw new UnsupportedOperationException("Static class");
  }

  /** A checked exception leaves the snippet, and the generator must survive that. */
  @SetteRequiredStatementCoverage(100)
  public static int throwsChecked(int x) throws IOException {
    if (x == 404) {
      throw new IOException("not found");
    }
    return x;
  }

  /** The JVM throws: no branch in the code leads to the handler. */
  @SetteRequiredStatementCoverage(100)
  public static int catchesDivision(int x, int y) {
    try {
      return x / (y - 1234);
    } catch (ArithmeticException e) {
      return -1;
    }
  }

  /** Two implicit exceptions, each with its own handler. */
  @SetteRequiredStatementCoverage(100)
  public static int twoHandlers(int[] numbers, int index) {
    try {
      return numbers[index];
    } catch (NullPointerException e) {
      return -1;
    } catch (ArrayIndexOutOfBoundsException e) {
      return -2;
    }
  }

  /** The handler branches on data that the exception carries. */
  @SetteRequiredStatementCoverage(100)
  public static int carriedCode(int x) {
    try {
      if (x > 100) {
        throw new Refusal(x * 2);
      }
      return 0;
    } catch (Refusal refusal) {
      if (refusal.code == 1554) {
        return 2;
      }
      return 1;
    }
  }

  /** An error, not an exception, which some generators take for their own failure. */
  @SetteRequiredStatementCoverage(100)
  public static int throwsError(int x) {
    if (x < -50) {
      throw new AssertionError("too low");
    }
    return x;
  }

  /** The exception comes from closing a resource, and is found only as a suppressed one. */
  @SetteRequiredStatementCoverage(100)
  public static int suppressedOnClose(int x) {
    try (Valve valve = new Valve(x)) {
      valve.open();
    } catch (IllegalStateException e) {
      if (e.getSuppressed().length == 1) {
        return 2;
      }
      return 1;
    }
    return 0;
  }
}
