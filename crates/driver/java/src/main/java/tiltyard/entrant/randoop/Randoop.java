package tiltyard.entrant.randoop;

import tiltyard.tools.Launch;
import tiltyard.tools.randoop.RandoopTool;

/** The command line of {@link RandoopTool}. Users' scripts name this class, so it cannot move. */
public final class Randoop {
  private Randoop() {}

  public static void main(String[] args) {
    Launch.run("randoop", "--jar JAR [-- FLAG...]", () -> RandoopTool.serve(args));
  }
}
