package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Has two subclasses. */
@SetteDependency
public abstract class Animal {
  public abstract int legs();
}
