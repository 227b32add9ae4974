package tiltyard.entrant.baseline;

import tiltyard.tools.Launch;
import tiltyard.tools.baseline.BaselineTool;

/** The command line of {@link BaselineTool}. Users' scripts name this class, so it cannot move. */
public final class Baseline {
  private Baseline() {}

  public static void main(String[] args) {
    Launch.run("baseline", "[--no-assertions] [--max-tests N]", () -> BaselineTool.serve(args));
  }
}
