package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class B1a_Types_Inputs {
  private B1a_Types_Inputs() {}

  public static SnippetInputContainer eitherBoolean() {
    return new SnippetInputContainer(1).addByParameters(true).addByParameters(false);
  }

  public static SnippetInputContainer oneByte() {
    return new SnippetInputContainer(1).addByParameters((byte) -77).addByParameters((byte) 0);
  }

  public static SnippetInputContainer cyrillicChar() {
    return new SnippetInputContainer(1).addByParameters('\u0436').addByParameters('a');
  }

  public static SnippetInputContainer wideLong() {
    return new SnippetInputContainer(1).addByParameters(12_000_000_000_369L).addByParameters(0L);
  }

  public static SnippetInputContainer narrowFloat() {
    return new SnippetInputContainer(1).addByParameters(0.31415f).addByParameters(0f);
  }

  public static SnippetInputContainer notANumber() {
    return new SnippetInputContainer(1).addByParameters(Double.NaN).addByParameters(0.0);
  }

  public static SnippetInputContainer negativeZero() {
    return new SnippetInputContainer(1).addByParameters(-0.0).addByParameters(0.0);
  }
}
