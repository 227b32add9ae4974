package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "O2",
    goal = "Objects that pass work on to others",
    inputFactoryContainer = O2_Delegation_Inputs.class)
public final class O2_Delegation {
  private O2_Delegation() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The state that decides lies in an object within the object. */
  @SetteRequiredStatementCoverage(100)
  public static int throughWrapper(Wallet wallet) {
    if (wallet.total() == 4321) {
      return 1;
    }
    return 0;
  }

  /** Both parts of the wrapper must be one object, so that a deposit counts twice. */
  @SetteRequiredStatementCoverage(100)
  public static int sharedDelegate(Wallet wallet) {
    int before = wallet.total();
    wallet.receive(10);
    if (wallet.total() == before + 20) {
      return 1;
    }
    return 0;
  }
}
