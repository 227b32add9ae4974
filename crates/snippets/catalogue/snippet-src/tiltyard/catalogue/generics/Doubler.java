package tiltyard.catalogue.generics;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Gives twice what it holds. */
@SetteDependency
public final class Doubler extends Holder<Long> {
  public Doubler(long value) {
    super(value);
  }

  @Override
  public Long get() {
    return 2 * super.get();
  }
}
