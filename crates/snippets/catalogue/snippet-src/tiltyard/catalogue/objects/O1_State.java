package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteIncludeCoverage;
import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "O1",
    goal = "Objects whose state is private",
    inputFactoryContainer = O1_State_Inputs.class)
public final class O1_State {
  private O1_State() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The state is set by the constructor. */
  @SetteRequiredStatementCoverage(100)
  public static int constructed(Account account) {
    if (account.balance() == 250) {
      return 1;
    }
    return 0;
  }

  /** The state is reached only by calling one method several times. */
  @SetteRequiredStatementCoverage(100)
  public static int threeDeposits(Account account) {
    if (account.deposits() == 3) {
      return 1;
    }
    return 0;
  }

  /** The lines of the object's method count, and one needs the balance to the unit. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(classes = Account.class, methods = "withdraw(int)")
  public static boolean guardedMethod(Account account, int amount) {
    return account.withdraw(amount);
  }

  /** Three different methods must be called in one order. */
  @SetteRequiredStatementCoverage(100)
  public static int callOrder(Door door) {
    if (door.isOpen()) {
      return 1;
    }
    return 0;
  }

  /** The class has no public constructor, only a builder. */
  @SetteRequiredStatementCoverage(100)
  public static int built(Parcel parcel) {
    if (parcel.isFragile() && parcel.grams() > 2000) {
      return 1;
    }
    return 0;
  }
}
