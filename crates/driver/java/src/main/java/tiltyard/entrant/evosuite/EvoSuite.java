package tiltyard.entrant.evosuite;

import tiltyard.tools.Launch;
import tiltyard.tools.evosuite.EvoSuiteTool;

/** The command line of {@link EvoSuiteTool}. Users' scripts name this class, so it cannot move. */
public final class EvoSuite {
  private EvoSuite() {}

  public static void main(String[] args) {
    Launch.run(
        "evosuite",
        "--jar MASTER_JAR [--runtime RUNTIME_JAR] [-- FLAG...]",
        () -> EvoSuiteTool.serve(args));
  }
}
