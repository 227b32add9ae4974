package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class M6_TextBlocks_Inputs {
  private M6_TextBlocks_Inputs() {}

  public static SnippetInputContainer equalsBlock() {
    return new SnippetInputContainer(1)
        .addByParameters("{\n  \"name\": \"Gawain\"\n}\n")
        .addByParameters("");
  }

  public static SnippetInputContainer lineOfBlock() {
    return new SnippetInputContainer(1).addByParameters("quillon").addByParameters("");
  }

  public static SnippetInputContainer formattedBlock() {
    return new SnippetInputContainer(1).addByParameters(250).addByParameters(0);
  }

  public static SnippetInputContainer concatenated() {
    return new SnippetInputContainer(2).addByParameters("tent", 12).addByParameters("", 0);
  }

  public static SnippetInputContainer unicodeBlank() {
    return new SnippetInputContainer(1).addByParameters("\u2003").addByParameters(" ");
  }
}
