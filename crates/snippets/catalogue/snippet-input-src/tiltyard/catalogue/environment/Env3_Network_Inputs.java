package tiltyard.catalogue.environment;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.net.URI;

public final class Env3_Network_Inputs {
  private Env3_Network_Inputs() {}

  public static SnippetInputContainer throughSocket() {
    return new SnippetInputContainer(1).addByParameters((byte) 42).addByParameters((byte) 0);
  }

  public static SnippetInputContainer partsOfUri() {
    return new SnippetInputContainer(1)
        .addByParameters(URI.create("tilt://yard.invalid:1/?a"))
        .addByParameters(URI.create("a"));
  }
}
