package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class O2_Delegation_Inputs {
  private O2_Delegation_Inputs() {}

  public static SnippetInputContainer throughWrapper() {
    return new SnippetInputContainer(1)
        .addByParameters(new Wallet(new Account(4000), new Account(321)))
        .addByParameters(new Wallet(new Account(0), new Account(0)));
  }

  public static SnippetInputContainer sharedDelegate() {
    Account both = new Account(0);
    return new SnippetInputContainer(1)
        .addByParameters(new Wallet(both, both))
        .addByParameters(new Wallet(new Account(0), new Account(0)));
  }
}
