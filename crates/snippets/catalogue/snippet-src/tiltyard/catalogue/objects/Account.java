package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** A balance, and a count of deposits. */
@SetteDependency
public final class Account {
  private int balance;
  private int deposits;

  public Account(int balance) {
    this.balance = balance;
  }

  public int balance() {
    return balance;
  }

  public int deposits() {
    return deposits;
  }

  public Account deposit(int amount) {
    balance += amount;
    deposits++;
    return this;
  }

  public boolean withdraw(int amount) {
    if (amount <= 0 || amount > balance) {
      return false;
    }
    if (amount == balance && amount > 100) {
      deposits = 0;
    }
    balance -= amount;
    return true;
  }
}
