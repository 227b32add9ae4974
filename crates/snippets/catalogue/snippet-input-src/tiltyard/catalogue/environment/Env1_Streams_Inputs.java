package tiltyard.catalogue.environment;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.io.ByteArrayInputStream;

public final class Env1_Streams_Inputs {
  private Env1_Streams_Inputs() {}

  public static SnippetInputContainer readsInput() {
    System.setIn(new ByteArrayInputStream(new byte[] {'y'}));
    return new SnippetInputContainer(1).addByParameters('y').addByParameters('n');
  }

  public static SnippetInputContainer writesOutput() {
    return new SnippetInputContainer(1).addByParameters(6).addByParameters(0);
  }
}
