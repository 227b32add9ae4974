package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class M3_Records_Inputs {
  private M3_Records_Inputs() {}

  public static SnippetInputContainer components() {
    return new SnippetInputContainer(1)
        .addByParameters(new Span(2, 50))
        .addByParameters(new Span(0, 0));
  }

  public static SnippetInputContainer compactConstructor() {
    return new SnippetInputContainer(2)
        .addByParameters(1, 2)
        .addByExpectedAndParameters(IllegalArgumentException.class, 2, 1);
  }

  public static SnippetInputContainer generatedEquals() {
    return new SnippetInputContainer(1)
        .addByParameters(new Span(14, 92))
        .addByParameters(new Span(0, 0));
  }

  public static SnippetInputContainer nestedRecord() {
    return new SnippetInputContainer(1)
        .addByParameters(new Labelled<>("", new Span(-6, 0)))
        .addByParameters(new Labelled<>("a", new Span(0, 0)));
  }

  public static SnippetInputContainer localRecord() {
    return new SnippetInputContainer(2).addByParameters(89, 55).addByParameters(0, 0);
  }
}
