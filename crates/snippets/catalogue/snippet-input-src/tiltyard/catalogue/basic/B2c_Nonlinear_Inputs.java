package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class B2c_Nonlinear_Inputs {
  private B2c_Nonlinear_Inputs() {}

  public static SnippetInputContainer quadratic() {
    return new SnippetInputContainer(1).addByParameters(330).addByParameters(0);
  }

  public static SnippetInputContainer factors() {
    return new SnippetInputContainer(2).addByParameters(1009, 1013).addByParameters(0, 0);
  }

  public static SnippetInputContainer rightTriangle() {
    return new SnippetInputContainer(3)
        .addByParameters((short) 119, (short) 120, (short) 169)
        .addByParameters((short) 0, (short) 0, (short) 0);
  }

  public static SnippetInputContainer scrambled() {
    return new SnippetInputContainer(1).addByParameters(0x0e8b2f51).addByParameters(0);
  }
}
