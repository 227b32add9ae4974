package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import java.util.EnumSet;

@SetteSnippetContainer(
    category = "Others",
    goal = "Enums",
    inputFactoryContainer = Others_Enums_Inputs.class)
public final class Others_Enums {
  private Others_Enums() {
    throw new UnsupportedOperationException("Static class");
  }

  /** A switch on an enum goes through a table in a synthetic class. */
  @SetteRequiredStatementCoverage(100)
  public static int switchOnEnum(Season season) {
    switch (season) {
      case SPRING:
        return 1;
      case WINTER:
        return 2;
      default:
        return 0;
    }
  }

  /** The string must be the name of a constant of another class. */
  @SetteRequiredStatementCoverage(100)
  public static int enumByName(String name) {
    try {
      return Season.valueOf(name).ordinal();
    } catch (IllegalArgumentException e) {
      return -1;
    }
  }

  /** An EnumSet is abstract, and is made only by generic factories. */
  @SetteRequiredStatementCoverage(100)
  public static int enumSet(EnumSet<Season> seasons) {
    if (seasons.size() == 2 && seasons.contains(Season.AUTUMN)) {
      return 1;
    }
    return 0;
  }
}
