package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Another animal. */
@SetteDependency
public final class Snake extends Animal {
  @Override
  public int legs() {
    return 0;
  }
}
