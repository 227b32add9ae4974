package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Two public numbers. */
@SetteDependency
public final class Point {
  public int x;
  public int y;
}
