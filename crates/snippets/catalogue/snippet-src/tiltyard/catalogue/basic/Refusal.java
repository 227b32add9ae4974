package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** A checked exception with a number. */
@SetteDependency
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;
  public final int code;

  public Refusal(int code) {
    this.code = code;
  }
}
