package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** An animal. */
@SetteDependency
public final class Bird extends Animal {
  @Override
  public int legs() {
    return 2;
  }
}
