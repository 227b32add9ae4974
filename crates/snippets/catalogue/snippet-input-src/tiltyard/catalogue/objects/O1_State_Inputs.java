package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;

public final class O1_State_Inputs {
  private O1_State_Inputs() {}

  public static SnippetInputContainer constructed() {
    return new SnippetInputContainer(1)
        .addByParameters(new Account(250))
        .addByParameters(new Account(0));
  }

  public static SnippetInputContainer threeDeposits() {
    return new SnippetInputContainer(1)
        .addByParameters(new Account(0).deposit(1).deposit(1).deposit(1))
        .addByParameters(new Account(0));
  }

  public static SnippetInputContainer guardedMethod() {
    return new SnippetInputContainer(2)
        .addByParameters(new Account(500), 500)
        .addByParameters(new Account(500), 1)
        .addByParameters(new Account(0), 1);
  }

  public static SnippetInputContainer callOrder() {
    Door open = new Door();
    open.insertKey();
    open.turnKey();
    open.push();
    return new SnippetInputContainer(1).addByParameters(open).addByParameters(new Door());
  }

  public static SnippetInputContainer built() {
    return new SnippetInputContainer(1)
        .addByParameters(Parcel.builder().fragile().grams(2001).build())
        .addByParameters(Parcel.builder().build());
  }
}
