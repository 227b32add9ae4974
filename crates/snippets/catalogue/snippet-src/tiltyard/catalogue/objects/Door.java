package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Opens after three steps; a step out of order begins anew. */
@SetteDependency
public final class Door {
  private int step;

  public void insertKey() {
    step = step == 0 ? 1 : 0;
  }

  public void turnKey() {
    step = step == 1 ? 2 : 0;
  }

  public void push() {
    step = step == 2 ? 3 : 0;
  }

  public boolean isOpen() {
    return step == 3;
  }
}
