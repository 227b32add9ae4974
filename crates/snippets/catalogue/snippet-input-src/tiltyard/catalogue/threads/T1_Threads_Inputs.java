package tiltyard.catalogue.threads;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class T1_Threads_Inputs {
  private T1_Threads_Inputs() {}

  public static SnippetInputContainer branchInThread() {
    return new SnippetInputContainer(1).addByParameters(321).addByParameters(0);
  }

  public static SnippetInputContainer throughExecutor() {
    return new SnippetInputContainer(1).addByParameters(123).addByParameters(0);
  }

  public static SnippetInputContainer leavesThread() {
    return new SnippetInputContainer(1).addByParameters(true).addByParameters(false);
  }
}
