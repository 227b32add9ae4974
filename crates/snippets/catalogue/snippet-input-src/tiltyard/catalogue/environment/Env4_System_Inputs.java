package tiltyard.catalogue.environment;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.util.Random;

public final class Env4_System_Inputs {
  private Env4_System_Inputs() {}

  public static SnippetInputContainer readsProperty() {
    System.setProperty("catalogue.mode", "on");
    return new SnippetInputContainer(1).addByParameters("on").addByParameters("off");
  }

  public static SnippetInputContainer luckyDraw() {
    return new SnippetInputContainer(1)
        .addByParameters(new Random(1))
        .addByParameters(new Random(2));
  }

  public static SnippetInputContainer exits() {
    return new SnippetInputContainer(1).addByParameters(13).addByParameters(0);
  }
}
