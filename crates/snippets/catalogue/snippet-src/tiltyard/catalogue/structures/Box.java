package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Two corners. */
@SetteDependency
public final class Box {
  public Point low;
  public Point high;
}
