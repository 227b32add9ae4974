package tiltyard.catalogue.structures;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** A node of a linked list. */
@SetteDependency
public final class Link {
  public Link next;
}
