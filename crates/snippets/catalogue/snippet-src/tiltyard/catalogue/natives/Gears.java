package tiltyard.catalogue.natives;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Implemented in gears.c. */
@SetteDependency
public final class Gears {
  static {
    System.loadLibrary("gears");
  }

  private Gears() {}

  public static native int turn(int x);
}
