package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class B2a_Conditionals_Inputs {
  private B2a_Conditionals_Inputs() {}

  public static SnippetInputContainer nested() {
    return new SnippetInputContainer(3)
        .addByParameters(17, -230, 4051)
        .addByParameters(17, -230, 0)
        .addByParameters(17, 0, 0)
        .addByParameters(0, 0, 0);
  }

  public static SnippetInputContainer chosenValues() {
    return new SnippetInputContainer(2).addByParameters(501, -501).addByParameters(0, 0);
  }

  public static SnippetInputContainer sparseSwitch() {
    return new SnippetInputContainer(1)
        .addByParameters(-90_210)
        .addByParameters(4711)
        .addByParameters(1_234_567)
        .addByParameters(0);
  }

  public static SnippetInputContainer stringSwitch() {
    return new SnippetInputContainer(1)
        .addByParameters("Aa")
        .addByParameters("BB")
        .addByParameters("tilt")
        .addByParameters("");
  }

  public static SnippetInputContainer deadBranch() {
    return new SnippetInputContainer(1).addByParameters(11).addByParameters(0);
  }
}
