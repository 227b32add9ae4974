package tiltyard.catalogue.generics;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class G2_Classes_Inputs {
  private G2_Classes_Inputs() {}

  public static SnippetInputContainer boundArgument() {
    return new SnippetInputContainer(1)
        .addByParameters(new Holder<>(365))
        .addByParameters(new Holder<>(0));
  }

  public static SnippetInputContainer nestedArgument() {
    return new SnippetInputContainer(1)
        .addByParameters(new Holder<>(new Holder<>("abc")))
        .addByParameters(new Holder<>(new Holder<>("")));
  }

  public static SnippetInputContainer bridged() {
    return new SnippetInputContainer(1)
        .addByParameters(new Doubler(32))
        .addByParameters(new Holder<>(0L));
  }
}
