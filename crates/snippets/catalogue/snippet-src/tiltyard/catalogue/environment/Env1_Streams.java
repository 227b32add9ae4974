package tiltyard.catalogue.environment;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import java.io.IOException;

@SetteSnippetContainer(
    category = "Env1",
    goal = "Standard input and output",
    inputFactoryContainer = Env1_Streams_Inputs.class,
    forkDuringEvaluation = true)
public final class Env1_Streams {
  private Env1_Streams() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The test must replace standard input; the real one is empty, or never ends. */
  @SetteRequiredStatementCoverage(100)
  public static int readsInput(char expected) throws IOException {
    if (System.in.available() > 0 && System.in.read() == expected) {
      return 1;
    }
    return 0;
  }

  /** It writes on both streams, which some generators use to talk to their own processes. */
  @SetteRequiredStatementCoverage(100)
  public static int writesOutput(int x) {
    System.out.println("READY");
    if (x > 5) {
      System.err.println("large");
      return 1;
    }
    return 0;
  }
}
