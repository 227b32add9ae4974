package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class B2b_Linear_Inputs {
  private B2b_Linear_Inputs() {}

  public static SnippetInputContainer oneEquation() {
    return new SnippetInputContainer(1).addByParameters(12_345).addByParameters(0);
  }

  public static SnippetInputContainer twoEquations() {
    return new SnippetInputContainer(2).addByParameters(277, 185).addByParameters(0, 0);
  }

  public static SnippetInputContainer thinStrip() {
    return new SnippetInputContainer(2).addByParameters(40.0, -0.255).addByParameters(0.0, 0.0);
  }

  public static SnippetInputContainer noSolution() {
    return new SnippetInputContainer(2).addByParameters(0, 0);
  }
}
