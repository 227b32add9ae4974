package tiltyard.catalogue.generics;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** One value of any type. */
@SetteDependency
public class Holder<T> {
  private final T value;

  public Holder(T value) {
    this.value = value;
  }

  public T get() {
    return value;
  }
}
