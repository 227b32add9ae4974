package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.util.EnumSet;

public final class Others_Enums_Inputs {
  private Others_Enums_Inputs() {}

  public static SnippetInputContainer switchOnEnum() {
    return new SnippetInputContainer(1)
        .addByParameters(Season.SPRING)
        .addByParameters(Season.WINTER)
        .addByParameters(Season.SUMMER);
  }

  public static SnippetInputContainer enumByName() {
    return new SnippetInputContainer(1).addByParameters("AUTUMN").addByParameters("x");
  }

  public static SnippetInputContainer enumSet() {
    return new SnippetInputContainer(1)
        .addByParameters(EnumSet.of(Season.AUTUMN, Season.SPRING))
        .addByParameters(EnumSet.noneOf(Season.class));
  }
}
