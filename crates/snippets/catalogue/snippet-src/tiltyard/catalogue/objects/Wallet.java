package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Two accounts as one. */
@SetteDependency
public final class Wallet {
  private final Account current;
  private final Account savings;

  public Wallet(Account current, Account savings) {
    this.current = current;
    this.savings = savings;
  }

  public int total() {
    return current.balance() + savings.balance();
  }

  public void receive(int amount) {
    current.deposit(amount);
  }
}
