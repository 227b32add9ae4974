package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class B1b_Operators_Inputs {
  private B1b_Operators_Inputs() {}

  public static SnippetInputContainer additionOverflows() {
    return new SnippetInputContainer(2).addByParameters(Integer.MAX_VALUE, 1).addByParameters(0, 0);
  }

  public static SnippetInputContainer negativeRemainder() {
    return new SnippetInputContainer(1).addByParameters(-41).addByParameters(0);
  }

  public static SnippetInputContainer maskedBits() {
    return new SnippetInputContainer(1).addByParameters(0x01200340 ^ 0x5a5a5a5a).addByParameters(0);
  }

  public static SnippetInputContainer shiftsDiffer() {
    return new SnippetInputContainer(2).addByParameters(-8, 33).addByParameters(8, 1);
  }

  public static SnippetInputContainer narrowingCast() {
    return new SnippetInputContainer(1).addByParameters(0x2fffe).addByParameters(0);
  }

  public static SnippetInputContainer absorbedByRounding() {
    return new SnippetInputContainer(1).addByParameters(5e16).addByParameters(1.0);
  }
}
