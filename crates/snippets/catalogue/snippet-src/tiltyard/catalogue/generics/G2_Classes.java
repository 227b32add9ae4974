package tiltyard.catalogue.generics;

import hu.bme.mit.sette.common.annotations.SetteIncludeCoverage;
import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "G2",
    goal = "Generic classes",
    inputFactoryContainer = G2_Classes_Inputs.class)
public final class G2_Classes {
  private G2_Classes() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The type argument says what the object must hold. */
  @SetteRequiredStatementCoverage(100)
  public static int boundArgument(Holder<Integer> holder) {
    if (holder.get() == 365) {
      return 1;
    }
    return 0;
  }

  /** The type argument is generic itself. */
  @SetteRequiredStatementCoverage(100)
  public static int nestedArgument(Holder<Holder<String>> holder) {
    if (holder.get().get().length() == 3) {
      return 1;
    }
    return 0;
  }

  /** A subclass fixes the type argument, and is called through a bridge method. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(classes = Doubler.class, methods = "get()")
  public static int bridged(Holder<Long> holder) {
    if (holder.get() == 64L) {
      return 1;
    }
    return 0;
  }
}
