package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Has one implementation. */
@SetteDependency
public interface Meter {
  int reading();
}
