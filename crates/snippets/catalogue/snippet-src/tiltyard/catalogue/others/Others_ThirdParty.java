package tiltyard.catalogue.others;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import tiltyard.vendor.Checksum;

@SetteSnippetContainer(
    category = "Others",
    goal = "A library that comes without its source",
    inputFactoryContainer = Others_ThirdParty_Inputs.class)
public final class Others_ThirdParty {
  private Others_ThirdParty() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The condition is computed in a library. */
  @SetteRequiredStatementCoverage(100)
  public static int libraryResult(int number) {
    if (number > 1000 && Checksum.digitSum(number) == 40) {
      return 1;
    }
    return 0;
  }

  /** The parameter's class is the library's. */
  @SetteRequiredStatementCoverage(100)
  public static int libraryObject(Checksum checksum) {
    if (checksum.value() == 62) {
      return 1;
    }
    return 0;
  }
}
