package tiltyard.catalogue.environment;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import java.util.Random;

@SetteSnippetContainer(
    category = "Env4",
    goal = "Properties, chance and the end of the JVM",
    inputFactoryContainer = Env4_System_Inputs.class)
public final class Env4_System {
  private Env4_System() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The test must set a system property. */
  @SetteRequiredStatementCoverage(100)
  public static int readsProperty(String expected) {
    if (expected.equals(System.getProperty("catalogue.mode"))) {
      return 1;
    }
    return 0;
  }

  /** The generator of chance is an input, and must give one number of a thousand. */
  @SetteRequiredStatementCoverage(100)
  public static int luckyDraw(Random random) {
    if (random.nextInt(1000) == 985) {
      return 1;
    }
    return 0;
  }

  /** Some inputs end the JVM. JaCoCo cannot count that call, but the line before it counts. */
  @SetteRequiredStatementCoverage(100.0 * 3 / 4)
  public static int exits(int x) {
    if (x == 13) {
      System.out.println("leaving");
      System.exit(3);
    }
    return 0;
  }
}
