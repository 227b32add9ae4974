package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Always reads the same. */
@SetteDependency
public final class FixedMeter implements Meter {
  private final int reading;

  public FixedMeter(int reading) {
    this.reading = reading;
  }

  @Override
  public int reading() {
    return reading;
  }
}
