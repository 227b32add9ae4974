package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Four constants. */
@SetteDependency
public enum Season {
  SPRING,
  SUMMER,
  AUTUMN,
  WINTER
}
