package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class L2_Strings_Inputs {
  private L2_Strings_Inputs() {}

  public static SnippetInputContainer equalsConstant() {
    return new SnippetInputContainer(1).addByParameters("portcullis").addByParameters("");
  }

  public static SnippetInputContainer prefixAndSuffix() {
    return new SnippetInputContainer(1).addByParameters("<<lance>>").addByParameters("");
  }

  public static SnippetInputContainer relatedChars() {
    return new SnippetInputContainer(1).addByParameters("qaf").addByParameters("");
  }

  public static SnippetInputContainer otherCase() {
    return new SnippetInputContainer(1).addByParameters("HERALD").addByParameters("herald");
  }

  public static SnippetInputContainer reversed() {
    return new SnippetInputContainer(1).addByParameters("egdirbward").addByParameters("");
  }

  public static SnippetInputContainer surrogatePair() {
    return new SnippetInputContainer(1).addByParameters("\ud83d\udc0e").addByParameters("a");
  }
}
