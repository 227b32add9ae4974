package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Has no implementation. */
@SetteDependency
public interface Oracle {
  int answer(String question);
}
