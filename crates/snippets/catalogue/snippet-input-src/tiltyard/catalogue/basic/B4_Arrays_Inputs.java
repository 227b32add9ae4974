package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class B4_Arrays_Inputs {
  private B4_Arrays_Inputs() {}

  public static SnippetInputContainer exactLength() {
    return new SnippetInputContainer(1).addByParameters(new int[7]).addByParameters(new int[0]);
  }

  public static SnippetInputContainer relatedElements() {
    return new SnippetInputContainer(1)
        .addByParameters(new int[] {11, 22, 33})
        .addByParameters(new int[0]);
  }

  public static SnippetInputContainer symbolicIndex() {
    return new SnippetInputContainer(2).addByParameters(0, 1024).addByParameters(0, 0);
  }

  public static SnippetInputContainer ascending() {
    return new SnippetInputContainer(1)
        .addByParameters(new int[] {1, 2, 3, 4, 5, 6})
        .addByParameters(new int[6])
        .addByParameters(new int[0]);
  }

  public static SnippetInputContainer jagged() {
    return new SnippetInputContainer(1)
        .addByParameters((Object) new int[][] {{0}, {0, 0, 9}})
        .addByParameters((Object) new int[0][]);
  }
}
