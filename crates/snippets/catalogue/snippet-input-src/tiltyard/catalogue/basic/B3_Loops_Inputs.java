package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class B3_Loops_Inputs {
  private B3_Loops_Inputs() {}

  public static SnippetInputContainer exactRounds() {
    return new SnippetInputContainer(1).addByParameters(73).addByParameters(0);
  }

  public static SnippetInputContainer unboundedWhile() {
    return new SnippetInputContainer(1).addByParameters(321L).addByParameters(0L);
  }

  public static SnippetInputContainer collatz() {
    return new SnippetInputContainer(1).addByParameters(27).addByParameters(2);
  }

  public static SnippetInputContainer labelledBreak() {
    return new SnippetInputContainer(1).addByParameters(23_042).addByParameters(0);
  }

  public static SnippetInputContainer pathExplosion() {
    return new SnippetInputContainer(1).addByParameters(-8).addByParameters(0);
  }

  public static SnippetInputContainer infiniteLoop() {
    return new SnippetInputContainer(1).addByParameters(0);
  }
}
