package tiltyard.catalogue.reflection;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Has a private field and an annotation. */
@SetteDependency
@Marked
public final class Safe {
  private final int content;

  public Safe(int content) {
    this.content = content;
  }

  public int open(int code) {
    if (code == 2468) {
      return content;
    }
    return -1;
  }
}
