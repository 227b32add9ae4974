package tiltyard.catalogue.reflection;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "R1",
    goal = "Classes as values",
    inputFactoryContainer = R1_Classes_Inputs.class)
public final class R1_Classes {
  private R1_Classes() {
    throw new UnsupportedOperationException("Static class");
  }

  /** Class objects of two kinds are needed. */
  @SetteRequiredStatementCoverage(100)
  public static int kindOfClass(Class<?> type) {
    if (type.isInterface()) {
      return 2;
    }
    if (type.isArray()) {
      return 1;
    }
    return 0;
  }

  /** The string must name a class that exists, and of a certain kind. */
  @SetteRequiredStatementCoverage(100)
  public static int loadedByName(String name) {
    try {
      if (Number.class.isAssignableFrom(Class.forName(name, false, null))) {
        return 1;
      }
      return 0;
    } catch (ClassNotFoundException e) {
      return -1;
    }
  }

  /** The class must bear an annotation, as one class of the project does. */
  @SetteRequiredStatementCoverage(100)
  public static int annotatedClass(Class<?> type) {
    if (type.isAnnotationPresent(Marked.class)) {
      return 1;
    }
    return 0;
  }
}
