package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Has a default method. */
@SetteDependency
public interface Greeter {
  String name();

  default String greet(int hour) {
    if (hour >= 22 && hour < 24) {
      return "Good night, " + name();
    }
    return "Good day, " + name();
  }
}
