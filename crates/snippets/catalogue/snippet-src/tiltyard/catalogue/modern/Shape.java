package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** A sealed interface of records. */
@SetteDependency
public sealed interface Shape {
  record Circle(int radius) implements Shape {}

  record Square(int side) implements Shape {}

  record Pair(Shape left, Shape right) implements Shape {}
}
