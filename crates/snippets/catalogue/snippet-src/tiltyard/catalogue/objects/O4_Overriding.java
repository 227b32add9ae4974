package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteIncludeCoverage;
import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "O4",
    goal = "Dynamic dispatch",
    inputFactoryContainer = O4_Overriding_Inputs.class)
public final class O4_Overriding {
  private O4_Overriding() {
    throw new UnsupportedOperationException("Static class");
  }

  /** No branch shows in the snippet: the receiver's class chooses the lines. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(
      classes = {Bird.class, Snake.class},
      methods = {"legs()", "legs()"})
  public static int dispatch(Animal animal) {
    return animal.legs();
  }

  /** Two distinct objects must be equal by an overridden method. */
  @SetteRequiredStatementCoverage(100)
  public static int overriddenEquals(Badge a, Badge b) {
    if (a != b && a.equals(b)) {
      return 1;
    }
    return 0;
  }

  /** No existing subclass has this many legs, so the test must write one. */
  @SetteRequiredStatementCoverage(100)
  public static int newOverride(Animal animal) {
    if (animal.legs() == 8) {
      return 1;
    }
    return 0;
  }
}
