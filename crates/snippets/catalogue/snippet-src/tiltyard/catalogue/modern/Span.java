package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** A record that checks its components. */
@SetteDependency
public record Span(int from, int to) {
  public Span {
    if (from > to) {
      throw new IllegalArgumentException("backwards");
    }
  }
}
