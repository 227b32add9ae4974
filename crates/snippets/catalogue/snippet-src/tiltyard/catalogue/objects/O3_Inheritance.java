package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "O3",
    goal = "Subclasses, interfaces and abstract classes",
    inputFactoryContainer = O3_Inheritance_Inputs.class)
public final class O3_Inheritance {
  private O3_Inheritance() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The parameter is abstract, and both of its subclasses must be found. */
  @SetteRequiredStatementCoverage(100)
  public static int whichSubclass(Animal animal) {
    if (animal instanceof Bird) {
      return 2;
    }
    if (animal instanceof Snake) {
      return 1;
    }
    return 0;
  }

  /** The parameter is an interface, whose one implementation the snippet does not name. */
  @SetteRequiredStatementCoverage(100)
  public static int implemented(Meter meter) {
    if (meter.reading() == 88) {
      return 1;
    }
    return 0;
  }

  /** Nothing implements the interface, so the test needs a class or a mock of its own. */
  @SetteRequiredStatementCoverage(100)
  public static int unimplemented(Oracle oracle) {
    if (oracle.answer("six times nine") == 42) {
      return 1;
    }
    return 0;
  }

  /** The parameter is an Object, and only a type test says what it should be. */
  @SetteRequiredStatementCoverage(100)
  public static int downcast(Object thing) {
    if (thing instanceof Account && ((Account) thing).balance() < 0) {
      return 1;
    }
    return 0;
  }
}
