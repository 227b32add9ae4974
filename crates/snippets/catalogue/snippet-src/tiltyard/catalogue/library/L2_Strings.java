package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "L2",
    goal = "Strings",
    inputFactoryContainer = L2_Strings_Inputs.class)
public final class L2_Strings {
  private L2_Strings() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The string is a constant of the class. */
  @SetteRequiredStatementCoverage(100)
  public static int equalsConstant(String text) {
    if ("portcullis".equals(text)) {
      return 1;
    }
    return 0;
  }

  /** Two constants must be joined, with something of the right length between. */
  @SetteRequiredStatementCoverage(100)
  public static int prefixAndSuffix(String text) {
    if (text.startsWith("<<") && text.endsWith(">>") && text.length() == 9) {
      return 1;
    }
    return 0;
  }

  /** Single characters are related by arithmetic. */
  @SetteRequiredStatementCoverage(100)
  public static int relatedChars(String text) {
    if (text.length() >= 3 && text.charAt(0) == 'q' && text.charAt(2) == text.charAt(1) + 5) {
      return 1;
    }
    return 0;
  }

  /** The string must be equal to a constant but for its case. */
  @SetteRequiredStatementCoverage(100)
  public static int otherCase(String text) {
    if (text.equalsIgnoreCase("herald") && !text.equals("herald")) {
      return 1;
    }
    return 0;
  }

  /** The string is compared after a change, so the constant itself does not do. */
  @SetteRequiredStatementCoverage(100)
  public static int reversed(String text) {
    if (new StringBuilder(text).reverse().toString().equals("drawbridge")) {
      return 1;
    }
    return 0;
  }

  /** A character beyond 16 bits, which takes two chars. */
  @SetteRequiredStatementCoverage(100)
  public static int surrogatePair(String text) {
    if (text.codePointCount(0, text.length()) < text.length()) {
      return 1;
    }
    return 0;
  }
}
