package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class B5_Calls_Inputs {
  private B5_Calls_Inputs() {}

  public static SnippetInputContainer privateCallee() {
    return new SnippetInputContainer(1)
        .addByParameters(490)
        .addByParameters(455)
        .addByParameters(0);
  }

  public static SnippetInputContainer calleeResult() {
    return new SnippetInputContainer(1).addByParameters(3002).addByParameters(0);
  }

  public static SnippetInputContainer recursion() {
    return new SnippetInputContainer(1).addByParameters(40).addByParameters(0);
  }

  public static SnippetInputContainer mutualRecursion() {
    return new SnippetInputContainer(1).addByParameters(201).addByParameters(202);
  }

  public static SnippetInputContainer remembersCalls() {
    return new SnippetInputContainer(1).addByParameters(7).addByParameters(7).addByParameters(7);
  }
}
