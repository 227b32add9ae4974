package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** A sealed class, with one subclass that is not. */
@SetteDependency
public abstract sealed class Rank {
  public int level() {
    return 0;
  }

  public static final class Knight extends Rank {}

  public static non-sealed class Guest extends Rank {}
}
