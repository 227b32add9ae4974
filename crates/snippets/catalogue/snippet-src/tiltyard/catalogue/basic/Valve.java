package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** A resource that can fail to open, and to close. */
@SetteDependency
public final class Valve implements AutoCloseable {
  private final int pressure;

  public Valve(int pressure) {
    this.pressure = pressure;
  }

  public void open() {
    if (pressure > 10) {
      throw new IllegalStateException("stuck");
    }
  }

  @Override
  public void close() {
    if (pressure == 66) {
      throw new IllegalStateException("leaking");
    }
  }
}
