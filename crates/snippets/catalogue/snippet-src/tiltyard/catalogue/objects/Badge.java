package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;
import java.util.Objects;

/** Equal by its content. */
@SetteDependency
public final class Badge {
  private final String role;
  private final int number;

  public Badge(String role, int number) {
    this.role = role;
    this.number = number;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Badge
        && Objects.equals(role, ((Badge) other).role)
        && number == ((Badge) other).number;
  }

  @Override
  public int hashCode() {
    return Objects.hash(role, number);
  }
}
