package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import tiltyard.vendor.Checksum;

public final class Others_ThirdParty_Inputs {
  private Others_ThirdParty_Inputs() {}

  public static SnippetInputContainer libraryResult() {
    return new SnippetInputContainer(1).addByParameters(99_994).addByParameters(0);
  }

  public static SnippetInputContainer libraryObject() {
    return new SnippetInputContainer(1)
        .addByParameters(new Checksum().add(2).add(0))
        .addByParameters(new Checksum());
  }
}
